// Conversions between element types.

#include "conversion/GPUToLLVM/Elementwise.h"
#include "conversion/GPUToLLVM/Lowerings.h"
#include "dialects/tt/Transforms/InlineMath/SmallFloats.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"

namespace tilewright::simt {

namespace arith = mlir::arith;

static bool isFp8(mlir::Type type) { return type.isFloat(8); }

/// Every 8-bit float but f8E5M2FNUZ fits in the fields of an f16.
static bool fitsInHalf(mlir::Type type) {
  return !mlir::isa<mlir::Float8E5M2FNUZType>(type);
}

/// Takes bytes in the upper halves of i16s. With four bits of exponent, they
/// move down by one, and a multiplication corrects the bias, denormals too.
static Value *widenToHalf(Builder &b, Value *bits, mlir::Type type) {
  llvm::Type *half = bits->getType()->getWithNewType(b.getHalfTy());
  if (mlir::isa<mlir::Float8E5M2Type>(type))
    return b.CreateBitCast(bits, half);
  auto getBits = [&](uint16_t value) {
    return llvm::ConstantInt::get(bits->getType(), value);
  };
  bool isFnuz = mlir::isa<mlir::Float8E4M3FNUZType>(type);
  Value *moved = b.CreateAnd(b.CreateAShr(bits, 1), 0xBF80);
  // The bits that only a NaN adds. It is 0x80 in one format, which alone is
  // negative along with its negation; in the other it is all ones, and carries.
  Value *nan = isFnuz ? b.CreateAShr(b.CreateAnd(bits, b.CreateNeg(bits)), 15)
                      : b.CreateAnd(b.CreateAdd(moved, getBits(0x80)), 0x4000);
  return b.CreateFMul(b.CreateBitCast(b.CreateOr(moved, nan), half),
                      llvm::ConstantFP::get(half, isFnuz ? 0x1p7 : 0x1p8));
}

static Values decodeToHalves(Builder &b, ArrayRef<Value *> bytes,
                             mlir::Type type) {
  Values halves;
  for (Value *word : b.toWords(bytes)) {
    // Each word gives its even bytes, and its odd ones, as a pair.
    std::array<Values, 2> pairs;
    for (auto [pair, bits] :
         llvm::zip_equal(pairs, std::array{b.CreateShl(word, 8), word}))
      pair = b.splitVector(widenToHalf(
          b,
          b.CreateBitCast(b.CreateAnd(bits, 0xFF00FF00),
                          llvm::FixedVectorType::get(b.getInt16Ty(), 2)),
          type));
    halves.append({pairs[0][0], pairs[1][0], pairs[0][1], pairs[1][1]});
  }
  halves.truncate(bytes.size());
  return halves;
}

/// Narrows f32 or f64 in a way that LLVM has no instruction for.
static Values encodeFloats(KernelEmitter &e, const Values &values,
                           mlir::Type from, mlir::Type to,
                           tt::RoundingMode rounding) {
  if (isFp8(to) && from.isF32() && rounding == tt::RoundingMode::RTNE)
    if (std::optional<Values> bytes = e.target.encodeFp8(e.b, values, to))
      return *bytes;
  auto format = mlir::cast<mlir::FloatType>(to);
  auto encode = [&](mlir::OpBuilder &builder, mlir::ValueRange x) {
    inlinemath::Expr value(builder, e.location, x[0]);
    return encodeFloat(value, format, rounding == tt::RoundingMode::RTZ)
        .getValue();
  };
  Values bits = mapExpansion(e, from, values, encode);
  return mapElements(bits, [&](ArrayRef<Value *> x) {
    return e.b.CreateBitCast(x[0], e.getElementType(to));
  });
}

/// LLVM's own expansion spends another instruction on a NaN's payload.
static Value *roundToBf16(Builder &b, Value *x) {
  constexpr uint32_t kNan = 0x7FFF0000;
  Value *bits = b.CreateBitCast(x, b.getInt32Ty());
  Value *isOdd = b.CreateAnd(b.CreateLShr(bits, 16), 1);
  Value *rounded = b.CreateAdd(b.CreateAdd(bits, isOdd), b.getInt32(0x7FFF));
  Value *result =
      b.CreateSelect(b.CreateFCmpUNO(x, x), b.getInt32(kNan), rounded);
  return b.CreateBitCast(
      b.CreateTrunc(b.CreateLShr(result, 16), b.getInt16Ty()), b.getBFloatTy());
}

Values convertFloats(KernelEmitter &e, const Values &values, mlir::Type from,
                     mlir::Type to, tt::RoundingMode rounding) {
  if (from == to)
    return values;
  mlir::Builder types(from.getContext());
  mlir::Type f32 = types.getF32Type();
  if (isFp8(from)) {
    if (std::optional<Values> floats = e.target.decodeFp8(e.b, values, from))
      return convertFloats(e, *floats, f32, to, rounding);
    if (fitsInHalf(from))
      return convertFloats(e, decodeToHalves(e.b, values, from),
                           types.getF16Type(), to, rounding);
    auto decode = [&](mlir::OpBuilder &builder, mlir::ValueRange x) {
      inlinemath::Expr bits(builder, e.location, x[0]);
      return decodeFloat(bits, mlir::cast<mlir::FloatType>(from)).getValue();
    };
    Values floats = mapExpansion(e, types.getI8Type(), values, decode);
    return convertFloats(e, floats, f32, to, rounding);
  }

  auto cast = [&](ArrayRef<Value *> x) {
    return e.b.CreateFPCast(
        x[0], x[0]->getType()->getWithNewType(e.getElementType(to)));
  };
  unsigned width = from.getIntOrFloatBitWidth();
  if (width < to.getIntOrFloatBitWidth())
    return mapElements(values, cast);
  if (width < 32)
    return convertFloats(e, convertFloats(e, values, from, f32), f32, to,
                         rounding);
  if (isFp8(to) || rounding != tt::RoundingMode::RTNE)
    return encodeFloats(e, values, from, to, rounding);
  if (from.isF32() && to.isBF16() && !e.target.hasBf16Rounding())
    return mapElements(
        values, [&](ArrayRef<Value *> x) { return roundToBf16(e.b, x[0]); });
  // Some chips narrow two at a time.
  return from.isF32() ? mapPairs(e.b, values, cast) : mapElements(values, cast);
}

/// The first operand of `op`, converted to the float type `to`.
static Values convertOperand(KernelEmitter &e, mlir::Operation *op,
                             mlir::Type to) {
  auto rounding = tt::RoundingMode::RTNE;
  if (auto cast = mlir::dyn_cast<tt::FpToFpOp>(op))
    rounding = cast.getRounding().value_or(rounding);
  mlir::Value source = op->getOperand(0);
  return convertFloats(e, Values(e.get(source)),
                       mlir::getElementTypeOrSelf(source), to, rounding);
}

/// The type in which LLVM converts `type` to and from integers.
static mlir::Type getConvertibleType(mlir::Type type) {
  return isFp8(type) ? mlir::Float32Type::get(type.getContext()) : type;
}

/// LLVM takes an integer to bf16 through f32, which would round twice. So a
/// large one keeps a single bit in place of its lowest, to say if any is set.
static Value *fitToFloat(Builder &b, Value *x, bool isSigned) {
  constexpr unsigned kFloatDigits = 24;
  // The digits of a bf16, and the one that it rounds by.
  constexpr unsigned kKeptDigits = 9;
  const llvm::DataLayout &layout = b.GetInsertBlock()->getDataLayout();
  unsigned digits =
      isSigned ? llvm::ComputeMaxSignificantBits(x, layout) - 1
               : llvm::computeKnownBits(x, layout).countMaxActiveBits();
  unsigned width = x->getType()->getIntegerBitWidth();
  Value *fitted = x;
  for (unsigned top = kFloatDigits; top < digits;
       top += kFloatDigits - kKeptDigits) {
    Value *magnitude =
        isSigned ? b.CreateXor(x, b.CreateAShr(x, width - 1)) : x;
    Value *low = b.getInt(llvm::APInt::getLowBitsSet(width, top - kKeptDigits));
    Value *carry = b.CreateAdd(b.CreateAnd(x, low), low);
    fitted =
        b.CreateSelect(b.CreateIsNull(b.CreateLShr(magnitude, top)), fitted,
                       b.CreateAnd(b.CreateOr(x, carry), b.CreateNot(low)));
  }
  return fitted;
}

static void emitIntegerToFloat(KernelEmitter &e, mlir::Operation *op) {
  bool isSigned = mlir::isa<arith::SIToFPOp>(op);
  auto opcode =
      isSigned ? llvm::Instruction::SIToFP : llvm::Instruction::UIToFP;
  mlir::Type type = mlir::getElementTypeOrSelf(op->getResult(0));
  mlir::Type direct = getConvertibleType(type);
  Values floats =
      mapElements(e.getAll(op->getOperands()), [&](ArrayRef<Value *> x) {
        Value *integer = type.isBF16() ? fitToFloat(e.b, x[0], isSigned) : x[0];
        return e.b.CreateCast(opcode, integer, e.getElementType(direct));
      });
  e.set(op->getResult(0), convertFloats(e, floats, direct, type));
}

/// Saturates, and turns NaN into zero. A GPU's conversion from f32 to 32 bits
/// does that by itself, while LLVM's saturating one would add six instructions.
static Value *convertToInteger(Builder &b, Value *x, llvm::Type *type,
                               bool isSigned) {
  namespace id = llvm::Intrinsic;
  unsigned width = b.getBitWidth(type);
  if (!x->getType()->isDoubleTy())
    x = b.CreateFPExt(x, b.getFloatTy());
  if (width > kWordBits || x->getType()->isDoubleTy() ||
      llvm::isa<llvm::Constant>(x))
    return b.CreateIntrinsic(type, isSigned ? id::fptosi_sat : id::fptoui_sat,
                             {x});

  auto limit = [&](id::ID bound, Value *word, const llvm::APInt &extreme) {
    return b.CreateBinaryIntrinsic(
        bound, word,
        b.CreateIntCast(b.getInt(extreme), b.getInt32Ty(), isSigned));
  };
  // To LLVM a result out of range is poison, so it must not see where `x` comes
  // from: it would cancel a conversion from an integer, for one.
  x = b.CreateArithmeticFence(x, x->getType());
  Value *word = b.CreateFreeze(isSigned ? b.CreateFPToSI(x, b.getInt32Ty())
                                        : b.CreateFPToUI(x, b.getInt32Ty()));
  if (isSigned)
    word = limit(id::smin,
                 limit(id::smax, word, llvm::APInt::getSignedMinValue(width)),
                 llvm::APInt::getSignedMaxValue(width));
  else
    word = limit(id::umin, word, llvm::APInt::getMaxValue(width));
  return b.CreateTrunc(word, type);
}

static void emitFloatToInteger(KernelEmitter &e, mlir::Operation *op) {
  mlir::Type type = mlir::getElementTypeOrSelf(op->getOperand(0));
  Values floats = convertOperand(e, op, getConvertibleType(type));
  llvm::Type *integer = e.getElementType(op->getResult(0).getType());
  e.set(op->getResult(0), mapElements(floats, [&](ArrayRef<Value *> x) {
          return convertToInteger(e.b, x[0], integer,
                                  mlir::isa<arith::FPToSIOp>(op));
        }));
}

bool emitCastOp(KernelEmitter &e, mlir::Operation *op) {
  auto castEach = [&](auto cast) {
    llvm::Type *type = e.getElementType(op->getResult(0).getType());
    emitElementwise(e, op,
                    [&](ArrayRef<Value *> x) { return cast(x[0], type); });
  };
  if (mlir::isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp>(op))
    castEach([&](Value *value, llvm::Type *type) {
      return e.b.resizeInteger(value, type, mlir::isa<arith::ExtSIOp>(op));
    });
  else if (mlir::isa<arith::BitcastOp, tt::BitcastOp, tt::PtrToIntOp,
                     tt::IntToPtrOp>(op))
    castEach([&](Value *value, llvm::Type *type) {
      return e.b.CreateBitOrPointerCast(value, type);
    });
  else if (mlir::isa<arith::ExtFOp, arith::TruncFOp, tt::FpToFpOp>(op))
    e.set(op->getResult(0),
          convertOperand(e, op, mlir::getElementTypeOrSelf(op->getResult(0))));
  else if (mlir::isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    emitIntegerToFloat(e, op);
  else if (mlir::isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    emitFloatToInteger(e, op);
  else
    return false;
  return true;
}

} // namespace tilewright::simt
