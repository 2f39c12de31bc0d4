#include "dialects/ttg/Transforms/Schedule.h"

#include "dialects/tt/Transforms/LoopBounds.h"
#include "dialects/ttg/Transforms/Rewriting.h"

using namespace mlir;

namespace tilewright::ttg {

Schedule::Schedule(scf::ForOp loop, PipelineShape shape)
    : body(loop.getBody()), shape(shape) {
  tt::makeRoomForSteps(
      loop,
      std::max(shape.numStages - 1, shape.unrollFactor + shape.epilogueSteps));
}

scf::ForOp Schedule::getLoop() const {
  return cast<scf::ForOp>(body->getParentOp());
}

void Schedule::place(Operation *op, Placement placement) {
  assert(placement.stage < shape.numStages && "no such stage");
  placements[op] = placement;
}

Placement Schedule::getPlacement(Operation *op) const {
  return placements.lookup_or(op, Placement{shape.numStages - 1});
}

int Schedule::getLead(Operation *op) const {
  return shape.numStages - 1 - getPlacement(op).stage;
}

BlockArgument Schedule::addCarriedValue(Value initial) {
  BlockArgument carried =
      body->addArgument(initial.getType(), initial.getLoc());
  getLoop().getInitArgsMutable().append(initial);
  cast<scf::YieldOp>(body->getTerminator()).getResultsMutable().append(carried);
  completeLoop(getLoop());
  return carried;
}

void Schedule::setNextValue(BlockArgument carried, Value next) {
  getLoop().getTiedLoopYieldedValue(carried)->set(next);
}

unsigned getNumStages(scf::ForOp loop, unsigned usual, unsigned most) {
  auto request = loop->getAttrOfType<IntegerAttr>(tt::kNumStagesAttr);
  int64_t stages = std::min<int64_t>(request ? request.getInt() : usual, most);
  return std::max<int64_t>(stages, 1);
}

} // namespace tilewright::ttg
