#include "backends/amdgpu/Lowering/Hooks.h"

#include "backends/amdgpu/IR/MatrixInstructions.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"

namespace tilewright::amdgpu {

bool Hooks::hasPackedArithmetic(llvm::Type *type) const {
  return type->isHalfTy() || (type->isFloatTy() && chip.hasPackedF32);
}

Value *Hooks::emitFlushingExp2(Builder &b, Value *x) {
  return b.CreateIntrinsic(x->getType(), intrinsic::amdgcn_exp2, {x});
}

Value *Hooks::callMathLibrary(Builder &b, tt::MathSymbol symbol,
                              ArrayRef<Value *> operands,
                              llvm::Type *resultType) {
  std::string name = symbol.getOcmlName();
  return name.empty() ? nullptr : ocml.call(b, name, operands, resultType);
}

/// Picks between the `fp8` and the `bf8` form of an instruction, if `type` is
/// in the chip's own flavor.
static std::optional<intrinsic::ID> pickFp8Form(const Chip &chip,
                                                mlir::Type type,
                                                intrinsic::ID fp8,
                                                intrinsic::ID bf8) {
  std::optional<MatrixInput> input = getMatrixInput(type, chip.matrixUnit);
  if (!input)
    return std::nullopt;
  return input == MatrixInput::FP8 ? fp8 : bf8;
}

std::optional<Values> Hooks::decodeFp8(Builder &b, ArrayRef<Value *> bytes,
                                       mlir::Type type) {
  std::optional<intrinsic::ID> convert =
      pickFp8Form(chip, type, intrinsic::amdgcn_cvt_pk_f32_fp8,
                  intrinsic::amdgcn_cvt_pk_f32_bf8);
  if (!convert)
    return std::nullopt;
  Values floats;
  for (Value *word : b.toWords(bytes))
    for (bool isHigh : {false, true})
      llvm::append_range(floats, b.splitVector(b.CreateIntrinsic(
                                     *convert, {word, b.getInt1(isHigh)})));
  floats.truncate(bytes.size());
  return floats;
}

/// The instruction turns what is out of range into NaN or infinity.
static Value *saturate(Builder &b, Value *x, mlir::Type type) {
  double largest = llvm::APFloat::getLargest(
                       mlir::cast<mlir::FloatType>(type).getFloatSemantics())
                       .convertToDouble();
  Value *clamped =
      b.CreateIntrinsic(x->getType(), intrinsic::amdgcn_fmed3,
                        {x, b.getFloat(-largest), b.getFloat(largest)});
  return b.CreateSelect(b.CreateFCmpUNO(x, x), x, clamped);
}

std::optional<Values> Hooks::encodeFp8(Builder &b, ArrayRef<Value *> floats,
                                       mlir::Type type) {
  std::optional<intrinsic::ID> convert =
      pickFp8Form(chip, type, intrinsic::amdgcn_cvt_pk_fp8_f32,
                  intrinsic::amdgcn_cvt_pk_bf8_f32);
  if (!convert)
    return std::nullopt;
  // Each instruction fills one half of a word.
  Values words;
  for (size_t first = 0; first < floats.size(); first += 2) {
    bool isHigh = first % 4 != 0;
    if (!isHigh)
      words.push_back(b.getInt32(0));
    ArrayRef<Value *> pair = floats.drop_front(first).take_front(2);
    words.back() =
        b.CreateIntrinsic(*convert, {saturate(b, pair.front(), type),
                                     saturate(b, pair.back(), type),
                                     words.back(), b.getInt1(isHigh)});
  }
  return b.fromWords(words, b.getInt8Ty(), floats.size());
}

} // namespace tilewright::amdgpu
