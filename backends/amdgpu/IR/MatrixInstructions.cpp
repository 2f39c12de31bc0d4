#include "backends/amdgpu/IR/MatrixInstructions.h"

#include "backends/amdgpu/IR/Dialect.h"
#include "dialects/ttg/IR/Layouts.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilewright::amdgpu {

ArrayRef<MatrixInstruction> allMatrixInstructions() {
  using enum MatrixInput;
  using enum Packing;
  constexpr uint8_t kEveryMfma = Mfma2 | Mfma3 | Mfma4;
  static constexpr MatrixInstruction kTable[] = {
      {"mfma.f32.32x32x8f16", kEveryMfma, F16, F16, 32, 8, Native},
      {"mfma.f32.16x16x16f16", kEveryMfma, F16, F16, 16, 16, Native},
      {"mfma.f32.32x32x16.f16", Mfma4, F16, F16, 32, 16, Native},
      {"mfma.f32.16x16x32.f16", Mfma4, F16, F16, 16, 32, Native},
      {"mfma.f32.32x32x8bf16.1k", kEveryMfma, BF16, BF16, 32, 8, I16},
      {"mfma.f32.16x16x16bf16.1k", kEveryMfma, BF16, BF16, 16, 16, I16},
      {"mfma.f32.32x32x16.bf16", Mfma4, BF16, BF16, 32, 16, Native},
      {"mfma.f32.16x16x32.bf16", Mfma4, BF16, BF16, 16, 32, Native},
      {"mfma.f32.32x32x2f32", kEveryMfma, F32, F32, 32, 2, Native},
      {"mfma.f32.16x16x4f32", kEveryMfma, F32, F32, 16, 4, Native},
      {"mfma.f32.32x32x4.xf32", Mfma3, XF32, XF32, 32, 4, Native},
      {"mfma.f32.16x16x8.xf32", Mfma3, XF32, XF32, 16, 8, Native},
      {"mfma.f64.16x16x4f64", kEveryMfma, F64, F64, 16, 4, Native},
      {"mfma.i32.32x32x8i8", Mfma2, I8, I8, 32, 8, I32},
      {"mfma.i32.16x16x16i8", Mfma2, I8, I8, 16, 16, I32},
      {"mfma.i32.32x32x16.i8", Mfma3 | Mfma4, I8, I8, 32, 16, I64},
      {"mfma.i32.16x16x32.i8", Mfma3 | Mfma4, I8, I8, 16, 32, I64},
      {"mfma.i32.32x32x32.i8", Mfma4, I8, I8, 32, 32, I32},
      {"mfma.i32.16x16x64.i8", Mfma4, I8, I8, 16, 64, I32},
      {"mfma.f32.32x32x16.fp8.fp8", Mfma3 | Mfma4, FP8, FP8, 32, 16, I64},
      {"mfma.f32.16x16x32.fp8.fp8", Mfma3 | Mfma4, FP8, FP8, 16, 32, I64},
      {"mfma.f32.32x32x16.fp8.bf8", Mfma3 | Mfma4, FP8, BF8, 32, 16, I64},
      {"mfma.f32.16x16x32.fp8.bf8", Mfma3 | Mfma4, FP8, BF8, 16, 32, I64},
      {"mfma.f32.32x32x16.bf8.fp8", Mfma3 | Mfma4, BF8, FP8, 32, 16, I64},
      {"mfma.f32.16x16x32.bf8.fp8", Mfma3 | Mfma4, BF8, FP8, 16, 32, I64},
      {"mfma.f32.32x32x16.bf8.bf8", Mfma3 | Mfma4, BF8, BF8, 32, 16, I64},
      {"mfma.f32.16x16x32.bf8.bf8", Mfma3 | Mfma4, BF8, BF8, 16, 32, I64},
      {"mfma.scale.f32.32x32x64.f8f6f4", Mfma4, Scaled, Scaled, 32, 64, I32},
      {"mfma.scale.f32.16x16x128.f8f6f4", Mfma4, Scaled, Scaled, 16, 128, I32},
      {"wmma.f32.16x16x16.f16", Wmma1, F16, F16, 16, 16, Native},
      {"wmma.f32.16x16x16.bf16", Wmma1, BF16, BF16, 16, 16, I16},
      {"wmma.i32.16x16x16.iu8", Wmma1, I8, I8, 16, 16, I32},
      {"wmma.f32.16x16x16.f16", Wmma2, F16, F16, 16, 16, Native},
      {"wmma.f32.16x16x16.bf16", Wmma2, BF16, BF16, 16, 16, I16},
      {"wmma.i32.16x16x16.iu8", Wmma2, I8, I8, 16, 16, I32},
      {"wmma.f32.16x16x16.fp8.fp8", Wmma2, FP8, FP8, 16, 16, I32},
      {"wmma.f32.16x16x16.fp8.bf8", Wmma2, FP8, BF8, 16, 16, I32},
      {"wmma.f32.16x16x16.bf8.fp8", Wmma2, BF8, FP8, 16, 16, I32},
      {"wmma.f32.16x16x16.bf8.bf8", Wmma2, BF8, BF8, 16, 16, I32},
  };
  return kTable;
}

std::optional<MatrixInput> getMatrixInput(Type type, MatrixUnit unit) {
  if (type.isF16())
    return MatrixInput::F16;
  if (type.isBF16())
    return MatrixInput::BF16;
  if (type.isF32())
    return MatrixInput::F32;
  if (type.isF64())
    return MatrixInput::F64;
  if (type.isInteger(8))
    return MatrixInput::I8;
  if ((unit & (Mfma3 | Mfma4 | Wmma2)) == 0)
    return std::nullopt;
  bool isFnuz = unit == Mfma3;
  if (isFnuz ? isa<Float8E4M3FNUZType>(type) : isa<Float8E4M3FNType>(type))
    return MatrixInput::FP8;
  if (isFnuz ? isa<Float8E5M2FNUZType>(type) : isa<Float8E5M2Type>(type))
    return MatrixInput::BF8;
  return std::nullopt;
}

int64_t getDepth(Operation *dot) {
  auto scaled = dyn_cast<tt::DotScaledOp>(dot);
  bool isPacked = scaled && scaled.getAElemType() == tt::ScaleDotElemType::E2M1;
  return tt::getShape(dot->getOperand(0).getType()).back() * (isPacked ? 2 : 1);
}

/// The elements along K that share a scale.
constexpr int64_t kScaleRun = 32;

bool hasNativeFormats(tt::DotScaledOp dot) {
  auto isNative = [](tt::ScaleDotElemType type) {
    using enum tt::ScaleDotElemType;
    return type == E4M3 || type == E5M2 || type == E2M1;
  };
  auto isNativeScale = [&](Value scale) {
    return !scale ||
           (getElementTypeOrSelf(scale).isInteger(8) &&
            tt::getShape(scale.getType()).back() * kScaleRun == getDepth(dot));
  };
  return dot.getType().getElementType().isF32() &&
         isNative(dot.getAElemType()) && isNative(dot.getBElemType()) &&
         dot.getLhsKPack() && dot.getRhsKPack() &&
         isNativeScale(dot.getAScale()) && isNativeScale(dot.getBScale());
}

ttg::LinearLayout getScaleLayout(Operation *dot, unsigned opIdx) {
  auto result = cast<RankedTensorType>(dot->getResult(0).getType());
  auto rank = static_cast<int32_t>(result.getRank());
  SmallVector<int64_t> shape(result.getShape());
  shape[ttg::getKDim(rank, opIdx)] = getDepth(dot) / kScaleRun;
  auto order = llvm::to_vector(llvm::seq(rank));
  if (opIdx == 1)
    std::swap(order[rank - 2], order[rank - 1]);
  return cast<ttg::MatrixLayoutAttr>(result.getEncoding())
      .getOperandLayout(shape, opIdx, /*kWidth=*/1)
      .transpose(order);
}

/// Whether the hardware would pair each element with its own scale.
static bool keepsScaleOrder(tt::DotScaledOp dot, unsigned opIdx) {
  auto operand =
      cast<ttg::DotOperandAttr>(ttg::getEncoding(dot->getOperand(opIdx)));
  auto scale = opIdx == 0 ? dot.getAScale() : dot.getBScale();
  return operand.getKWidth() == kScaledKWidth && scale &&
         ttg::getEncoding(scale) &&
         ttg::getLinearLayout(scale.getType()) == getScaleLayout(dot, opIdx);
}

/// Whether the shapes and layouts of `dot` let it use `row`.
static bool suitsDot(const MatrixInstruction &row, const MatrixTiling &tiling,
                     Operation *dot) {
  for (unsigned opIdx : {0, 1}) {
    auto type = cast<RankedTensorType>(dot->getOperand(opIdx).getType());
    auto layout = dyn_cast_if_present<ttg::DotOperandAttr>(type.getEncoding());
    // Lanes past the end of K would hold copies, and add them again.
    int64_t extent = type.getDimSize(ttg::getKDim(type.getRank(), opIdx));
    if (!layout || layout.getKWidth() > extent / row.getLanesAlongK())
      return false;
  }
  auto result = cast<RankedTensorType>(dot->getResult(0).getType());
  if (getDepth(dot) < row.depth ||
      result.getDimSize(tiling.getRowDim()) < row.side ||
      result.getElementTypeBitWidth() != row.getSumBits() ||
      tiling.sumBits != row.getSumBits())
    return false;
  auto scaled = dyn_cast<tt::DotScaledOp>(dot);
  return !scaled || (hasNativeFormats(scaled) && keepsScaleOrder(scaled, 0) &&
                     keepsScaleOrder(scaled, 1));
}

const MatrixInstruction *getMatrixInstruction(Operation *dot, MatrixUnit unit) {
  std::optional<MatrixTiling> tiling =
      getTiling(ttg::getEncoding(dot->getResult(0)));
  if (!tiling)
    return nullptr;
  auto takes = [&](MatrixInput input, unsigned operand) {
    if (isa<tt::DotScaledOp>(dot))
      return input == MatrixInput::Scaled;
    Type type = getElementTypeOrSelf(dot->getOperand(operand));
    return input == getMatrixInput(type, unit) ||
           (input == MatrixInput::XF32 && type.isF32());
  };
  unsigned firstOperand = tiling->isTransposed ? 1 : 0;
  for (const MatrixInstruction &row : allMatrixInstructions())
    if (row.isOn(unit) && row.isOn(tiling->unit) && row.side == tiling->side &&
        row.depth == tiling->depth && takes(row.a, firstOperand) &&
        takes(row.b, 1 - firstOperand))
      return suitsDot(row, *tiling, dot) ? &row : nullptr;
  return nullptr;
}

} // namespace tilewright::amdgpu
