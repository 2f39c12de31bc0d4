#include "backends/amdgpu/IR/MatrixInstructions.h"

#include "backends/amdgpu/IR/Dialect.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilewright::amdgpu {

namespace {
/// What a layout says of the instructions that work on it.
struct LayoutVersion {
  MatrixUnit unit;
  bool isWmma;
  unsigned version;
  Fp8Flavor fp8;
};
} // namespace

static constexpr LayoutVersion kLayoutVersions[] = {
    {Mfma2, false, 2, Fp8Flavor::None}, {Mfma3, false, 3, Fp8Flavor::FNUZ},
    {Mfma4, false, 4, Fp8Flavor::OCP},  {Wmma1, true, 1, Fp8Flavor::None},
    {Wmma2, true, 2, Fp8Flavor::OCP},
};

/// The layouts' verifiers allow only the versions in the table.
static const LayoutVersion &findVersion(bool isWmma, unsigned version) {
  return *llvm::find_if(kLayoutVersions, [&](const LayoutVersion &row) {
    return row.isWmma == isWmma && row.version == version;
  });
}

unsigned getLayoutVersion(MatrixUnit unit) {
  auto isForUnit = [&](const LayoutVersion &row) { return row.unit == unit; };
  return llvm::find_if(kLayoutVersions, isForUnit)->version;
}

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

std::optional<MatrixInput> getMatrixInput(Type type, Fp8Flavor fp8) {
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
  if (fp8 == Fp8Flavor::None)
    return std::nullopt;
  bool isFnuz = fp8 == Fp8Flavor::FNUZ;
  if (isFnuz ? isa<Float8E4M3FNUZType>(type) : isa<Float8E4M3FNType>(type))
    return MatrixInput::FP8;
  if (isFnuz ? isa<Float8E5M2FNUZType>(type) : isa<Float8E5M2Type>(type))
    return MatrixInput::BF8;
  return std::nullopt;
}

bool isTransposed(Attribute layout) {
  if (auto mfma = dyn_cast<MfmaAttr>(layout))
    return mfma.getIsTransposed();
  return cast<WmmaAttr>(layout).getIsTransposed();
}

const MatrixInstruction *getMatrixInstruction(Operation *dot) {
  Attribute layout =
      cast<RankedTensorType>(dot->getResult(0).getType()).getEncoding();
  const LayoutVersion *version = nullptr;
  unsigned side = 16;
  unsigned depth = 16;
  if (auto mfma = dyn_cast_if_present<MfmaAttr>(layout)) {
    version = &findVersion(/*isWmma=*/false, mfma.getVersion());
    side = mfma.getInstrShape()[0];
    depth = mfma.getInstrShape()[2];
  } else if (auto wmma = dyn_cast_if_present<WmmaAttr>(layout)) {
    version = &findVersion(/*isWmma=*/true, wmma.getVersion());
  } else {
    return nullptr;
  }

  auto takes = [&](MatrixInput input, unsigned operand) {
    if (isa<tt::DotScaledOp>(dot))
      return input == MatrixInput::Scaled;
    Type type = getElementTypeOrSelf(dot->getOperand(operand));
    return input == getMatrixInput(type, version->fp8) ||
           (input == MatrixInput::XF32 && type.isF32());
  };
  unsigned firstOperand = isTransposed(layout) ? 1 : 0;
  for (const MatrixInstruction &row : allMatrixInstructions())
    if (row.isOn(version->unit) && row.side == side && row.depth == depth &&
        takes(row.a, firstOperand) && takes(row.b, 1 - firstOperand))
      return &row;
  return nullptr;
}

} // namespace tilewright::amdgpu
