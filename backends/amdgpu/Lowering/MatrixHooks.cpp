// Calls to the MFMA and WMMA intrinsics.

#include "backends/amdgpu/Lowering/Hooks.h"

#include "backends/amdgpu/IR/Dialect.h"
#include "backends/amdgpu/IR/MatrixInstructions.h"
#include "backends/amdgpu/Lowering/Interleaving.h"
#include "dialects/ttg/IR/Layouts.h"

namespace tilewright::amdgpu {

static Value *packOperand(Builder &b, ArrayRef<Value *> elements,
                          Packing packing) {
  llvm::Type *part = elements.front()->getType();
  unsigned bits = b.getBitWidth(part) * elements.size();
  if (packing != Packing::Native)
    part = b.getIntNTy(static_cast<unsigned>(packing));
  unsigned count = bits / b.getBitWidth(part);
  return b.pack(elements,
                count == 1 ? part : llvm::FixedVectorType::get(part, count));
}

/// The number by which a scaled MFMA knows an operand's format.
static unsigned getFormatCode(tt::ScaleDotElemType format) {
  switch (format) {
  case tt::ScaleDotElemType::E5M2:
    return 1;
  case tt::ScaleDotElemType::E2M1:
    return 4;
  default:
    return 0;
  }
}

namespace {
/// Emits one instruction of a dot.
struct MatrixCall {
  const MatrixInstruction &row;
  bool isSwapped;
  bool isPrefetched;
  /// For a scaled instruction, the formats of A and B.
  std::array<unsigned, 2> formats;

  Value *operator()(Builder &b, const simt::DotOperands &dot,
                    Value *accumulator) const;
};
} // namespace

Value *MatrixCall::operator()(Builder &b, const simt::DotOperands &dot,
                              Value *accumulator) const {
  unsigned first = isSwapped ? 1 : 0;
  unsigned second = 1 - first;
  std::array packed = {packOperand(b, dot.a, row.packing),
                       packOperand(b, dot.b, row.packing)};
  Values operands = {packed[first], packed[second], accumulator};
  Value *zero = b.getInt32(0);
  if (row.a == MatrixInput::Scaled) {
    std::array scales = {b.toWords(dot.aScale)[0], b.toWords(dot.bScale)[0]};
    operands.append({b.getInt32(formats[first]), b.getInt32(formats[second]),
                     /*byte=*/zero, scales[first], /*byte=*/zero,
                     scales[second]});
  } else if (!row.isWmma()) {
    // No lanes or blocks are broadcast.
    operands.append(3, zero);
  } else if (row.a == MatrixInput::I8) {
    Value *isSigned = b.getTrue();
    operands = {isSigned,       packed[first], isSigned,
                packed[second], accumulator,   /*saturate=*/b.getFalse()};
  }
  llvm::CallInst *call = b.CreateIntrinsic(
      accumulator->getType(),
      intrinsic::lookupIntrinsicID(("llvm.amdgcn." + row.intrinsic).str()),
      operands);
  if (isPrefetched)
    markForInterleaving(*call);
  return call;
}

/// Does the work of a 16-bit MFMA with f32 ones, which keep denormals. Each
/// takes one of a lane's elements along K; the layouts are otherwise the same.
static auto widenToF32(const MatrixCall &half) {
  const MatrixInstruction *row = llvm::find_if(
      allMatrixInstructions(), [&](const MatrixInstruction &each) {
        return each.a == MatrixInput::F32 && each.side == half.row.side;
      });
  MatrixCall single{*row, half.isSwapped, half.isPrefetched, {}};
  return
      [single](Builder &b, const simt::DotOperands &dot, Value *accumulator) {
        for (auto [left, right] : llvm::zip_equal(dot.a, dot.b)) {
          Value *wideLeft = b.CreateFPExt(left, b.getFloatTy());
          Value *wideRight = b.CreateFPExt(right, b.getFloatTy());
          accumulator = single(b, {.a = wideLeft, .b = wideRight}, accumulator);
        }
        return accumulator;
      };
}

std::optional<simt::DotInstruction>
Hooks::getDotInstruction(mlir::Operation *dot) {
  const MatrixInstruction *row = getMatrixInstruction(dot, chip.matrixUnit);
  if (!row)
    return std::nullopt;
  bool isSwapped = getTiling(ttg::getEncoding(dot->getResult(0)))->isTransposed;
  MatrixCall call{*row, isSwapped, dot->hasAttr(ttg::kPrefetchedAttr), {}};
  simt::DotInstruction instruction{row->getOperandRun(), row->getOperandRun(),
                                   row->getAccumulatorRun(), nullptr};
  if (auto scaled = mlir::dyn_cast<tt::DotScaledOp>(dot)) {
    call.formats = {getFormatCode(scaled.getAElemType()),
                    getFormatCode(scaled.getBElemType())};
    // Two fp4 elements share a register.
    if (scaled.getAElemType() == tt::ScaleDotElemType::E2M1)
      instruction.aRegisters /= 2;
    if (scaled.getBElemType() == tt::ScaleDotElemType::E2M1)
      instruction.bRegisters /= 2;
  }
  instruction.emit = call;
  bool isHalf = row->a == MatrixInput::F16 || row->a == MatrixInput::BF16;
  if (isHalf && chip.flushesDenormalFactors && !allowsFlushing) {
    instruction.emit = widenToF32(call);
    mlir::emitRemark(dot->getLoc())
        << "this dot runs at the rate of fp32, because the 16-bit matrix "
        << "instructions of " << chip.name << " flush denormals; set "
        << "allow_flush_denorm to use them";
  }
  return instruction;
}

unsigned Hooks::getAccumulatorRun(mlir::RankedTensorType type) {
  std::optional<MatrixTiling> tiling = getTiling(type.getEncoding());
  return tiling ? tiling->side * tiling->side / chip.waveSize : 1;
}

} // namespace tilewright::amdgpu
