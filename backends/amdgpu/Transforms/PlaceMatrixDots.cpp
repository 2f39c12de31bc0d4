#include "backends/amdgpu/IR/MatrixInstructions.h"
#include "backends/amdgpu/Transforms/Passes.h"
#include "dialects/tt/Transforms/Passes.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/DotChains.h"
#include "dialects/ttg/Transforms/Rewriting.h"

using namespace mlir;

namespace tilewright::amdgpu {

#define GEN_PASS_DEF_PLACEMATRIXDOTS
#include "backends/amdgpu/Transforms/Passes.h.inc"

/// The neighbours that a lane should hold of a result: 128 bits of fp16.
constexpr int64_t kResultRun = 8;
/// The widest read of LDS.
constexpr unsigned kReadBits = 128;

static RankedTensorType typeOf(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}

static bool hasScaledInstruction(const Chip &chip, tt::DotScaledOp dot) {
  ArrayRef<int64_t> shape = dot.getType().getShape();
  int64_t side = std::min<int64_t>(*llvm::min_element(shape.take_back(2)), 32);
  return chip.hasScaledMfma && hasNativeFormats(dot) && side >= 16 &&
         side * getDepth(dot) >= int64_t{32} * 64;
}

namespace {

/// Chooses the instruction and the layouts of one dot.
class DotPlacer {
public:
  DotPlacer(Operation *dot, const Chip &chip, bool isChained)
      : dot(dot), chip(chip), isChained(isChained),
        shape(typeOf(dot->getResult(0)).getShape()) {}

  void place(unsigned requestedSide, unsigned kPack);

private:
  int64_t getRows() const { return shape[shape.size() - 2]; }
  int64_t getColumns() const { return shape.back(); }

  SmallVector<unsigned, 2> rankSides(unsigned requested) const;
  const MatrixInstruction *findInstruction(MatrixInput a, MatrixInput b,
                                           ArrayRef<unsigned> sides) const;
  const MatrixInstruction *chooseAndRetype(tt::DotOp plain,
                                           ArrayRef<unsigned> sides) const;
  Attribute getResultLayout(const MatrixInstruction &instruction) const;
  unsigned chooseKWidth(const MatrixInstruction &instruction,
                        unsigned kPack) const;
  void placeScales(tt::DotScaledOp scaled) const;

  Operation *dot;
  const Chip &chip;
  bool isChained;
  ArrayRef<int64_t> shape;
};

} // namespace

/// The large instruction reads its operands half as often, if it leaves no warp
/// idle. An instruction's rows must lie within the tensor.
SmallVector<unsigned, 2> DotPlacer::rankSides(unsigned requested) const {
  int64_t longer = std::max(getRows(), getColumns());
  if (longer < 32)
    return longer < 16 ? SmallVector<unsigned, 2>{}
                       : SmallVector<unsigned, 2>{16};
  int64_t tiles = llvm::product_of(shape.drop_back(2)) * (getRows() / 32) *
                  (isChained ? 1 : getColumns() / 32);
  bool prefersLarge =
      requested != 0 ? requested == 32 : tiles >= ttg::getNumWarps(dot);
  return prefersLarge ? SmallVector<unsigned, 2>{32, 16}
                      : SmallVector<unsigned, 2>{16, 32};
}

const MatrixInstruction *
DotPlacer::findInstruction(MatrixInput a, MatrixInput b,
                           ArrayRef<unsigned> sides) const {
  for (unsigned side : sides) {
    const MatrixInstruction *deepest = nullptr;
    for (const MatrixInstruction &row : allMatrixInstructions())
      if (row.isOn(chip.matrixUnit) && row.a == a && row.b == b &&
          row.side == side && row.depth <= getDepth(dot) &&
          (!deepest || row.depth > deepest->depth))
        deepest = &row;
    if (deepest)
      return deepest;
  }
  return nullptr;
}

const MatrixInstruction *
DotPlacer::chooseAndRetype(tt::DotOp plain, ArrayRef<unsigned> sides) const {
  for (auto [a, b, sum] : ttg::getExactDotTypes(plain)) {
    std::optional<MatrixInput> aInput = getMatrixInput(a, chip.matrixUnit);
    std::optional<MatrixInput> bInput = getMatrixInput(b, chip.matrixUnit);
    if (!aInput || !bInput)
      continue;
    const MatrixInstruction *instruction = nullptr;
    if (ttg::allowsTF32(plain))
      instruction =
          findInstruction(MatrixInput::XF32, MatrixInput::XF32, sides);
    if (!instruction)
      instruction = findInstruction(*aInput, *bInput, sides);
    if (instruction) {
      ttg::retypeDot(plain, a, b, sum);
      return instruction;
    }
  }
  return nullptr;
}

Attribute
DotPlacer::getResultLayout(const MatrixInstruction &instruction) const {
  MLIRContext *context = dot->getContext();
  SmallVector<int32_t> warps =
      ttg::spreadWarps(dot, instruction.side, instruction.side, isChained);
  bool transposed = getColumns() >= instruction.side;
  int64_t groups = chip.waveSize / instruction.side;
  int64_t share =
      std::max<int64_t>(getColumns() / warps.back(), instruction.side);
  unsigned run = transposed ? std::min(kResultRun, share / groups) : 0;
  unsigned version = getLayoutVersion(chip.matrixUnit);
  if (instruction.isWmma())
    return WmmaAttr::get(context, version, warps, transposed, run);

  auto side = static_cast<int32_t>(instruction.side);
  auto depth = static_cast<int32_t>(instruction.depth);
  return MfmaAttr::get(context, version, warps, {side, side, depth}, transposed,
                       run, instruction.getSumBits());
}

/// As wide as a read of LDS, or as the runs of the dot that feeds this one.
unsigned DotPlacer::chooseKWidth(const MatrixInstruction &instruction,
                                 unsigned kPack) const {
  if (instruction.a == MatrixInput::Scaled)
    return kScaledKWidth;
  RankedTensorType a = typeOf(dot->getOperand(0));
  unsigned widestRead = kReadBits / a.getElementTypeBitWidth();
  unsigned width = std::max(widestRead, kPack * instruction.getOperandRun());
  if (Operation *feeder = ttg::findFeedingDot(dot)) {
    RankedTensorType fed = typeOf(feeder->getResult(0));
    if (isa_and_present<ttg::MatrixLayoutAttr>(fed.getEncoding()))
      width = std::min<unsigned>(
          kResultRun,
          ttg::getLinearLayout(fed).getRunLength(fed.getRank() - 1));
  }
  return std::min<unsigned>(width,
                            getDepth(dot) / instruction.getLanesAlongK());
}

void DotPlacer::placeScales(tt::DotScaledOp scaled) const {
  OpBuilder builder(scaled);
  for (unsigned opIdx : {0, 1}) {
    MutableOperandRange slot =
        opIdx == 0 ? scaled.getAScaleMutable() : scaled.getBScaleMutable();
    ttg::LinearLayout scaleLayout = getScaleLayout(scaled, opIdx);
    Attribute encoding = ttg::LinearAttr::get(dot->getContext(), scaleLayout);
    if (!slot.empty()) {
      slot.assign(ttg::convertLayout(builder, slot[0].get(), encoding));
      continue;
    }
    constexpr int8_t kScaleOfOne = 127;
    auto type = RankedTensorType::get(scaleLayout.getShape(),
                                      builder.getI8Type(), encoding);
    slot.assign(arith::ConstantOp::create(
        builder, dot->getLoc(), DenseElementsAttr::get(type, kScaleOfOne)));
  }
}

void DotPlacer::place(unsigned requestedSide, unsigned kPack) {
  SmallVector<unsigned, 2> sides = rankSides(requestedSide);
  auto scaled = dyn_cast<tt::DotScaledOp>(dot);
  const MatrixInstruction *instruction =
      scaled ? findInstruction(MatrixInput::Scaled, MatrixInput::Scaled, sides)
             : chooseAndRetype(cast<tt::DotOp>(dot), sides);
  if (!instruction)
    return;
  Attribute layout = getResultLayout(*instruction);
  ttg::placeDot(dot, layout, chooseKWidth(*instruction, kPack));
  if (scaled)
    placeScales(scaled);
}

/// Checks a dot that has its layouts, from the input or from this pass.
static LogicalResult checkPlacedDot(Operation *dot, const Chip &chip) {
  Attribute layout = ttg::getEncoding(dot->getResult(0));
  if (!isa_and_present<ttg::MatrixLayoutAttr>(layout))
    return isa<tt::DotOp>(dot)
               ? success()
               : dot->emitError(
                     "a scaled dot needs a scaled matrix instruction");
  if (!getMatrixInstruction(dot, chip.matrixUnit))
    return dot->emitError() << chip.name << " has no matrix instruction for "
                            << "these types and shapes in this layout";
  return success();
}

namespace {

struct PlaceMatrixDotsPass : impl::PlaceMatrixDotsBase<PlaceMatrixDotsPass> {
  using Base::Base;

  void runOnOperation() override {
    const Chip *chip = findChip(chipName);
    if (!chip) {
      getOperation().emitError() << "unknown chip '" << chipName << "'";
      return signalPassFailure();
    }
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](tt::DotScaledOp dot) {
      if (!dot.getType().getEncoding() && !hasScaledInstruction(*chip, dot))
        tt::expandDotScaled(rewriter, dot);
    });
    for (auto [dot, isChained] : ttg::collectDots(getOperation())) {
      if (!ttg::getEncoding(dot->getResult(0)))
        DotPlacer(dot, *chip, isChained).place(side, kPack);
      if (failed(checkPlacedDot(dot, *chip)))
        return signalPassFailure();
    }
  }
};

} // namespace

} // namespace tilewright::amdgpu
