#include "dialects/tt/Transforms/Passes.h"
#include "dialects/tt/Transforms/TileBuilder.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::tt {

#define GEN_PASS_DEF_CARRYOFFSETS
#include "dialects/tt/Transforms/Passes.h.inc"

static bool isUniformTile(Value tile) {
  APInt constant;
  return tile.getDefiningOp<SplatOp>() ||
         matchPattern(tile, m_ConstantInt(&constant));
}

/// The one value in a uniform tile, sign-extended to `type`.
static Value getUniformElement(TileBuilder &builder, Value tile, Type type) {
  APInt constant;
  if (matchPattern(tile, m_ConstantInt(&constant)))
    return builder.integer(type, constant.getSExtValue());
  Value element = tile.getDefiningOp<SplatOp>().getSrc();
  if (element.getType() == type)
    return element;
  return arith::ExtSIOp::create(builder, type, element);
}

/// The additions and subtractions of uniform tiles that lead from `start` to
/// `end`, each as its use of the uniform tile. Empty if anything else does.
static SmallVector<OpOperand *> findUniformSteps(Value start, Value end) {
  SmallVector<OpOperand *> steps;
  while (end != start) {
    Operation *op = end.getDefiningOp();
    if (!isa_and_present<AddPtrOp, arith::AddIOp, arith::SubIOp>(op))
      return {};
    bool isMirrored =
        isa<arith::AddIOp>(op) && isUniformTile(op->getOperand(0));
    OpOperand &step = op->getOpOperand(isMirrored ? 0 : 1);
    if (!isUniformTile(step.get()))
      return {};
    steps.push_back(&step);
    end = op->getOperand(isMirrored ? 1 : 0);
  }
  return steps;
}

/// Turns `carried` from a tile into its offset from `initial`, of `type`. Its
/// users get the sum of the two.
static void retypeAsOffset(TileBuilder &builder, Value carried, Value initial,
                           Type type) {
  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(carried.getUses()));
  auto tileType = cast<RankedTensorType>(initial.getType());
  carried.setType(type);
  Value offsets = SplatOp::create(builder, tileType.clone(type), carried);
  Value tile;
  if (isa<PointerType>(tileType.getElementType()))
    tile = AddPtrOp::create(builder, tileType, initial, offsets);
  else
    tile = arith::AddIOp::create(builder, initial, offsets);
  for (OpOperand *use : uses)
    use->set(tile);
}

static void carryOffset(scf::ForOp loop, BlockArgument carried,
                        bool tilesInRegisters) {
  OpOperand *init = loop.getTiedLoopInit(carried);
  OpOperand *yielded = loop.getTiedLoopYieldedValue(carried);
  Value initial = init->get();
  Value result = loop.getTiedLoopResult(carried);
  if (yielded->get() == carried) {
    carried.replaceAllUsesWith(initial);
    result.replaceAllUsesWith(initial);
    return;
  }
  if (!isa<RankedTensorType>(carried.getType()))
    return;
  SmallVector<OpOperand *> steps = findUniformSteps(carried, yielded->get());
  auto subtracts = [](OpOperand *step) {
    return isa<arith::SubIOp>(step->getOwner());
  };
  if (steps.empty() || (tilesInRegisters && llvm::any_of(steps, subtracts)))
    return;

  TileBuilder builder(loop.getLoc(), loop);
  Type type = getElementTypeOrSelf(carried);
  if (isa<PointerType>(type))
    type = builder.getI64Type();
  init->set(builder.zero(type));
  builder.setInsertionPointAfter(loop);
  retypeAsOffset(builder, result, initial, type);
  builder.setInsertionPointToStart(loop.getBody());
  retypeAsOffset(builder, carried, initial, type);

  builder.setInsertionPoint(yielded->getOwner());
  Value offset = carried;
  for (OpOperand *step : steps) {
    if (tilesInRegisters)
      builder.setLoc(step->get().getLoc());
    Value amount = getUniformElement(builder, step->get(), type);
    if (subtracts(step))
      offset = arith::SubIOp::create(builder, offset, amount);
    else
      offset = arith::AddIOp::create(builder, offset, amount);
  }
  yielded->set(offset);
}

namespace {

struct CarryOffsetsPass : impl::CarryOffsetsBase<CarryOffsetsPass> {
  using CarryOffsetsBase::CarryOffsetsBase;

  void runOnOperation() override {
    // Inner loops come first, and become uniform steps of the outer ones.
    getOperation().walk([&](scf::ForOp loop) {
      for (BlockArgument carried : loop.getRegionIterArgs())
        carryOffset(loop, carried, tilesInRegisters);
    });
  }
};

} // namespace
} // namespace tilewright::tt
