#include "core/frontend/native/Native.h"
#include "core/frontend/tensor/Arithmetic.h"
#include "core/frontend/tensor/Broadcast.h"
#include "core/frontend/tensor/Cast.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/IR/MathLibrary.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace tilewright::frontend {
namespace {

namespace arith = mlir::arith;
namespace math = mlir::math;

Tensor asTensor(TensorBuilder &, Tensor value) { return value; }

Tensor castTo(TensorBuilder &builder, Tensor input, DType dtype,
              std::optional<StringRef> rounding, bool isBitcast) {
  if (isBitcast)
    return bitcast(builder, input, dtype);
  if (!rounding || input.dtype == dtype)
    return cast(builder, input, dtype);
  tt::RoundingMode mode =
      requireChoice(builder, tt::symbolizeRoundingMode(*rounding), *rounding,
                    "'rtne' or 'rtz'");
  if (!input.dtype.isFloat() || !dtype.isFloat() ||
      dtype.getBitWidth() >= input.dtype.getBitWidth())
    return builder.fail("takes a rounding mode only to narrow a float, not "
                        "from {0} to {1}",
                        input.dtype, dtype);
  return cast(builder, input, dtype, mode);
}

Tensor where(TensorBuilder &builder, Tensor condition, const Operand &x,
             const Operand &y) {
  condition = cast(builder, condition, ScalarType::I1);
  auto [chosen, other] = promote(builder, x, y);
  broadcast(builder, {&condition, &chosen, &other});
  return builder.emit<arith::SelectOp>(chosen.dtype, chosen.getShape(),
                                       condition, chosen, other);
}

/// Upstream compares bf16 as fp32, and its result type follows.
Tensor widenBf16(TensorBuilder &builder, Tensor tensor) {
  return tensor.dtype == ScalarType::Bf16
             ? cast(builder, tensor, ScalarType::Fp32)
             : tensor;
}

template <typename Signed, typename Unsigned, typename NanWins,
          typename NumberWins>
Tensor extremum(TensorBuilder &builder, Tensor x, Tensor y, bool propagateNan) {
  x = widenBf16(builder, x);
  OperandPair pair = promote(builder, x, widenBf16(builder, y));
  DType dtype = pair.left.dtype;
  if (dtype.isPointer())
    return builder.fail("does not apply to {0}", dtype);
  if (dtype.isFloat())
    return propagateNan ? combine<NanWins>(builder, pair)
                        : combine<NumberWins>(builder, pair);
  return dtype.isSigned() ? combine<Signed>(builder, pair)
                          : combine<Unsigned>(builder, pair);
}

constexpr auto kMinimum = extremum<arith::MinSIOp, arith::MinUIOp,
                                   arith::MinimumFOp, arith::MinNumFOp>;
constexpr auto kMaximum = extremum<arith::MaxSIOp, arith::MaxUIOp,
                                   arith::MaximumFOp, arith::MaxNumFOp>;

void promoteThree(TensorBuilder &builder, Tensor &x, Tensor &y, Tensor &z) {
  for (Tensor *other : {&y, &z, &y}) {
    OperandPair pair = promote(builder, x, *other);
    x = pair.left;
    *other = pair.right;
  }
}

Tensor clamp(TensorBuilder &builder, Tensor x, Tensor low, Tensor high,
             bool propagateNan) {
  for (Tensor *tensor : {&x, &low, &high})
    *tensor = widenBf16(builder, *tensor);
  promoteThree(builder, x, low, high);
  if (!x.dtype.isFloat())
    return kMinimum(builder, kMaximum(builder, x, low, false), high, false);
  return builder.emitLike<tt::ClampFOp>(x, low, high,
                                        propagateNan ? tt::PropagateNan::ALL
                                                     : tt::PropagateNan::NONE);
}

Tensor fusedMultiplyAdd(TensorBuilder &builder, Tensor x, Tensor y, Tensor z) {
  promoteThree(builder, x, y, z);
  if (!x.dtype.isFloat())
    return builder.fail("needs floats, but computes in {0}", x.dtype);
  return builder.emitLike<math::FmaOp>(x, y, z);
}

Tensor absolute(TensorBuilder &builder, Tensor x) {
  if (x.dtype.isFloat())
    return builder.emitLike<math::AbsFOp>(x);
  if (x.dtype.isSigned())
    return builder.emitLike<math::AbsIOp>(x);
  return x.dtype.isInt() ? x : builder.fail("does not apply to {0}", x.dtype);
}

void requireWideFloat(TensorBuilder &builder, Tensor x) {
  if (!x.dtype.isFloat() || x.dtype.getBitWidth() < 32)
    builder.fail("needs fp32 or fp64, but got {0}; convert it with "
                 ".to(tl.float32)",
                 x.dtype);
}

template <typename Op>
Tensor mathFunction(TensorBuilder &builder, Tensor x) {
  requireWideFloat(builder, x);
  return builder.emitLike<Op>(x);
}

Tensor divideRounded(TensorBuilder &builder, const Operand &x,
                     const Operand &y) {
  OperandPair pair = promote(builder, x, y);
  requireWideFloat(builder, pair.left);
  return combine<tt::PreciseDivFOp>(builder, pair);
}

Tensor multiplyHigh(TensorBuilder &builder, Tensor x, Tensor y) {
  OperandPair pair = promote(builder, x, y);
  if (!pair.left.dtype.isInt() || pair.left.dtype.getBitWidth() < 32)
    return builder.fail("needs 32- or 64-bit integers, but got {0} and {1}",
                        x.dtype, y.dtype);
  return combine<tt::MulhiUIOp>(builder, pair);
}

// libdevice.

DType getLibraryType(const tt::MathSymbol &symbol, tt::MathType type) {
  bool isWide = symbol.getBitWidth(type) == 64;
  if (type == tt::MathType::Float)
    return isWide ? ScalarType::Fp64 : ScalarType::Fp32;
  return isWide ? ScalarType::I64 : ScalarType::I32;
}

/// With `isExact`, a number must have the parameter's type by nature.
bool acceptsOperand(DType parameter, const Operand &operand, bool isExact) {
  const auto *number = std::get_if<Number>(&operand);
  if (number && !isExact)
    return parameter.isFloat() ||
           (!number->isFloat() && fitsIn(*number, parameter));
  return getNaturalType(operand).equalsIgnoringSign(parameter);
}

std::optional<tt::MathSymbol> findOverload(StringRef name,
                                           ArrayRef<Operand> operands) {
  for (bool isExact : {true, false}) {
    for (const tt::MathEntry &entry : tt::getMathLibrary()) {
      for (unsigned width : {32U, 64U}) {
        tt::MathSymbol symbol{&entry, width};
        auto accepts = [&](tt::MathType type, const Operand &operand) {
          return acceptsOperand(getLibraryType(symbol, type), operand, isExact);
        };
        if (entry.name == name && entry.hasWidth(width) &&
            llvm::all_of_zip(symbol.getOperandTypes(), operands, accepts))
          return symbol;
      }
    }
  }
  return std::nullopt;
}

ShapeRef broadcastOperands(TensorBuilder &builder, Tensors &operands) {
  broadcast(builder, llvm::to_vector(llvm::make_pointer_range(operands)));
  return operands.empty() ? ShapeRef() : operands.front().getShape();
}

Tensor callExternal(TensorBuilder &builder, StringRef symbol, Tensors operands,
                    DType dtype, bool isPure) {
  ShapeRef shape = broadcastOperands(builder, operands);
  return builder.emit<tt::ExternElementwiseOp>(
      dtype, shape, getValues(operands), "", "", symbol, isPure);
}

Tensor callLibdevice(TensorBuilder &builder, StringRef name,
                     const llvm::SmallVector<Operand, 3> &operands) {
  std::optional<tt::MathSymbol> symbol = findOverload(name, operands);
  Tensors tensors;
  if (!symbol) {
    for (const Operand &operand : operands)
      tensors.push_back(toTensor(builder, operand));
    return builder.fail("has no form for ({0}); most take fp32 or fp64",
                        llvm::make_range(tensors.begin(), tensors.end()));
  }
  for (auto [type, operand] : llvm::zip(symbol->getOperandTypes(), operands))
    tensors.push_back(
        convertTo(builder, operand, getLibraryType(*symbol, type)));
  tt::MathType resultType = symbol->getResultType();
  DType dtype = name.ends_with("_as_uint")
                    ? ScalarType::U32
                    : getLibraryType(*symbol, resultType);
  Tensor result =
      callExternal(builder, symbol->getNvName(), tensors, dtype, true);
  return resultType == tt::MathType::Flag
             ? cast(builder, result, ScalarType::I1)
             : result;
}

llvm::SmallVector<std::string> getLibdeviceNames(Interpreter &) {
  return llvm::map_to_vector(
      tt::getMathLibrary(),
      [](const tt::MathEntry &entry) { return entry.name.str(); });
}

Tensors inlineAssembly(TensorBuilder &builder, StringRef text,
                       StringRef constraints, Tensors operands,
                       const llvm::SmallVector<DType> &dtypes, bool isPure,
                       int64_t pack) {
  ShapeRef shape = broadcastOperands(builder, operands);
  if (pack < 1 || !llvm::isInt<32>(pack) || dtypes.empty())
    builder.fail("needs a positive 'pack' and at least one dtype");
  auto types = llvm::map_to_vector(
      dtypes, [&](DType dtype) { return builder.getType(dtype, shape); });
  auto op = builder.create<tt::ElementwiseInlineAsmOp>(
      types, text, constraints, isPure, static_cast<uint32_t>(pack),
      getValues(operands));
  Tensors results;
  if (op)
    for (auto [value, dtype] : llvm::zip(op->getResults(), dtypes))
      results.emplace_back(value, dtype);
  return results;
}

} // namespace

void addElementwiseNatives(NativeTable &natives) {
  natives["to_tensor(x)"] = adapt<asTensor>;
  natives["cast(input, dtype, fp_downcast_rounding=None, bitcast=False)"] =
      adapt<castTo>;
  natives["where(condition, x, y)"] = adapt<where>;
  natives["minimum(x, y, propagate_nan=False)"] = adapt<kMinimum>;
  natives["maximum(x, y, propagate_nan=False)"] = adapt<kMaximum>;
  natives["clamp(x, min, max, propagate_nan=False)"] = adapt<clamp>;
  natives["fma(x, y, z)"] = adapt<fusedMultiplyAdd>;
  natives["absolute(x)"] = adapt<absolute>;
  natives["exp(x)"] = adapt<mathFunction<math::ExpOp>>;
  natives["exp2(x)"] = adapt<mathFunction<math::Exp2Op>>;
  natives["log(x)"] = adapt<mathFunction<math::LogOp>>;
  natives["log2(x)"] = adapt<mathFunction<math::Log2Op>>;
  natives["cos(x)"] = adapt<mathFunction<math::CosOp>>;
  natives["sin(x)"] = adapt<mathFunction<math::SinOp>>;
  natives["sqrt(x)"] = adapt<mathFunction<math::SqrtOp>>;
  natives["rsqrt(x)"] = adapt<mathFunction<math::RsqrtOp>>;
  natives["erf(x)"] = adapt<mathFunction<math::ErfOp>>;
  natives["floor(x)"] = adapt<mathFunction<math::FloorOp>>;
  natives["ceil(x)"] = adapt<mathFunction<math::CeilOp>>;
  natives["sqrt_rn(x)"] = adapt<mathFunction<tt::PreciseSqrtOp>>;
  natives["div_rn(x, y)"] = adapt<divideRounded>;
  natives["umulhi(x, y)"] = adapt<multiplyHigh>;
  natives["call_external(symbol, args, dtype, is_pure)"] = adapt<callExternal>;
  natives["call_libdevice(name, args)"] = adapt<callLibdevice>;
  natives["libdevice_names()"] = adapt<getLibdeviceNames>;
  natives["inline_assembly(asm, constraints, args, dtype, is_pure, pack)"] =
      adapt<inlineAssembly>;
}

} // namespace tilewright::frontend
