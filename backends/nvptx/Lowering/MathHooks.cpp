// Arithmetic, libdevice and `mma.sync`.

#include "backends/nvptx/Lowering/Hooks.h"

#include "backends/nvptx/IR/MatrixInstructions.h"
#include "dialects/ttg/IR/Dialect.h"

#include "llvm/IR/IntrinsicsNVPTX.h"

namespace tilewright::nvptx {

bool Hooks::hasPackedArithmetic(llvm::Type *type) const {
  return type->isHalfTy() || (type->isBFloatTy() && chip.hasBf16Arithmetic);
}

Value *Hooks::emitFlushingExp2(Builder &b, Value *x) {
  return b.CreateIntrinsic(x->getType(), intrinsic::nvvm_ex2_approx_ftz, {x});
}

Value *Hooks::callMathLibrary(Builder &b, tt::MathSymbol symbol,
                              ArrayRef<Value *> operands,
                              llvm::Type *resultType) {
  std::string name = symbol.getNvName();
  // Only a process-wide option of LLVM's would make the plain one exact.
  if (name == "__nv_sqrtf")
    name = "__nv_fsqrt_rn";
  return libdevice.call(b, name, operands, resultType);
}

std::optional<Values> Hooks::encodeFp8(Builder &b, ArrayRef<Value *> floats,
                                       mlir::Type type) {
  if (!chip.hasFp8Conversions ||
      !mlir::isa<mlir::Float8E4M3FNType, mlir::Float8E5M2Type>(type))
    return std::nullopt;
  intrinsic::ID convert = mlir::isa<mlir::Float8E5M2Type>(type)
                              ? intrinsic::nvvm_ff_to_e5m2x2_rn
                              : intrinsic::nvvm_ff_to_e4m3x2_rn;
  Values bytes;
  for (size_t first = 0; first < floats.size(); first += 2) {
    ArrayRef<Value *> pair = floats.drop_front(first).take_front(2);
    // The first operand goes to the upper byte.
    Value *packed = b.CreateIntrinsic(convert, {pair.back(), pair.front()});
    bytes.push_back(b.CreateTrunc(packed, b.getInt8Ty()));
    bytes.push_back(b.CreateTrunc(b.CreateLShr(packed, 8), b.getInt8Ty()));
  }
  bytes.truncate(floats.size());
  return bytes;
}

/// `hasRowsApart` says that a lane holds both words of A's upper row first.
static Value *emitMma(intrinsic::ID mma, bool hasRowsApart, Builder &b,
                      const simt::DotOperands &dot, Value *accumulator) {
  Values operands = b.toWords(dot.a);
  if (hasRowsApart)
    std::swap(operands[1], operands[2]);
  llvm::append_range(operands, b.toWords(dot.b));
  llvm::append_range(operands, b.splitVector(accumulator));

  llvm::Function *function =
      intrinsic::getOrInsertDeclaration(&b.getModule(), mma);
  for (auto [operand, parameter] : llvm::zip_equal(operands, function->args()))
    operand = b.CreateBitCast(operand, parameter.getType());
  return b.buildVector(b.splitResults(b.CreateCall(function, operands)));
}

std::optional<simt::DotInstruction>
Hooks::getDotInstruction(mlir::Operation *dot) {
  std::optional<MatrixInstruction> mma = getMatrixInstruction(dot);
  if (!mma)
    return std::nullopt;
  auto a = mlir::cast<mlir::RankedTensorType>(dot->getOperand(0).getType());
  unsigned perWord = simt::kWordBits / a.getElementTypeBitWidth();
  bool hasRowsApart =
      mlir::cast<ttg::DotOperandAttr>(a.getEncoding()).getKWidth() > perWord;
  return simt::DotInstruction{
      .aRegisters = 2 * mma->words * perWord,
      .bRegisters = mma->words * perWord,
      .accumulatorRegisters = kMmaRows * kMmaColumns / kWarpSize,
      .emit = std::bind_front(emitMma, mma->intrinsic, hasRowsApart)};
}

} // namespace tilewright::nvptx
