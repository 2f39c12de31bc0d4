#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Schedule.h"

#include <map>

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_EXPANDSCHEDULES
#include "dialects/ttg/Transforms/Passes.h.inc"

/// Bounds the number of steps that are written out.
constexpr int64_t kMaxScheduleSteps = 16;

/// Removes the attribute, and reports an error unless it is from `least` to
/// `most`. An absent one is `least`.
static FailureOr<unsigned> takeNumber(Operation *op, StringRef name,
                                      int64_t least, int64_t most) {
  Attribute attribute = op->removeDiscardableAttr(name);
  if (!attribute)
    return least;
  auto number = dyn_cast<IntegerAttr>(attribute);
  if (!number || number.getValue().slt(least) || number.getValue().sgt(most))
    return op->emitOpError() << "needs " << name << " to be an integer from "
                             << least << " to " << most;
  return number.getValue().getZExtValue();
}

static FailureOr<PipelineShape> takeShape(scf::ForOp loop) {
  auto stages = takeNumber(loop, "ttg.stages", 1, kMaxScheduleSteps);
  if (failed(stages))
    return failure();
  auto unroll = takeNumber(loop, "ttg.unroll", 1, kMaxScheduleSteps);
  auto epilogue = takeNumber(loop, "ttg.epilogue", 0, *stages - 1);
  if (failed(unroll) || failed(epilogue))
    return failure();
  return PipelineShape{*stages, *unroll, *epilogue};
}

static LogicalResult expandAnnotatedLoop(scf::ForOp loop) {
  FailureOr<PipelineShape> shape = takeShape(loop);
  if (failed(shape))
    return failure();
  Schedule schedule(loop, *shape);
  std::multimap<unsigned, Operation *> ordered;
  for (Operation &op : loop.getBody()->without_terminator()) {
    auto stage = takeNumber(&op, "ttg.stage", 0, shape->numStages - 1);
    auto order = takeNumber(&op, "ttg.order", 0, INT32_MAX);
    if (failed(stage) || failed(order))
      return failure();
    schedule.place(&op, {*stage, op.removeDiscardableAttr("ttg.branch")
                                     ? Predication::Branch
                                     : Predication::Masks});
    ordered.emplace(*order, &op);
  }
  for (Operation *op : llvm::make_second_range(ordered))
    op->moveBefore(loop.getBody()->getTerminator());
  return expandSchedule(schedule);
}

/// An outer loop comes first, so that each clone of an inner one has its stage.
static scf::ForOp findAnnotatedLoop(ModuleOp module) {
  scf::ForOp found;
  module.walk<WalkOrder::PreOrder>([&](scf::ForOp loop) {
    if (!found && loop->hasAttr("ttg.stages"))
      found = loop;
  });
  return found;
}

namespace {

struct ExpandSchedulesPass : impl::ExpandSchedulesBase<ExpandSchedulesPass> {
  void runOnOperation() override {
    while (scf::ForOp loop = findAnnotatedLoop(getOperation()))
      if (failed(expandAnnotatedLoop(loop)))
        return signalPassFailure();
  }
};

} // namespace

} // namespace tilewright::ttg
