#include "dialects/ttg/Transforms/ValueVersions.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tilewright::ttg {

std::optional<Version> getYieldedVersion(scf::ForOp loop, Version version) {
  auto [value, iteration] = version;
  auto argument = dyn_cast<BlockArgument>(value);
  OpOperand *yielded =
      argument ? loop.getTiedLoopYieldedValue(argument) : nullptr;
  if (!yielded || iteration == 0)
    return std::nullopt;
  return Version(yielded->get(), iteration - 1);
}

Version findSource(scf::ForOp loop, Version version) {
  while (std::optional<Version> yielded = getYieldedVersion(loop, version))
    version = *yielded;
  return version;
}

SetVector<Value> getInputs(Operation *op) {
  SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

/// Adds the source of `version` to `live` if a step before 0 computes it. Step
/// 0 must then leave the next version for step 1, and so on.
static void markLive(const Schedule &schedule, Version version,
                     DenseSet<Version> &live) {
  scf::ForOp loop = schedule.getLoop();
  auto [value, iteration] = findSource(loop, version);
  if (loop.isDefinedOutsideOfLoop(value) || value == loop.getInductionVar())
    return;
  Operation *definition = value.getDefiningOp();
  if ((!definition || iteration < schedule.getLead(definition)) &&
      live.insert({value, iteration}).second)
    markLive(schedule, {value, iteration + 1}, live);
}

/// Whether `input` is computed by the time that step 0 reaches `user`.
static bool isReady(const Schedule &schedule, Value input, Operation *user) {
  auto [value, iteration] =
      findSource(schedule.getLoop(), {input, schedule.getLead(user)});
  Operation *definition = value.getDefiningOp();
  if (!definition || definition->getBlock() != user->getBlock())
    return true;
  int step = iteration - schedule.getLead(definition);
  return step < 0 || (step == 0 && definition->isBeforeInBlock(user));
}

/// The loop's own carried values keep their order. The rest follow from the
/// oldest iteration on, in the order of the body.
static SmallVector<Version> sortLiveVersions(const Schedule &schedule,
                                             const DenseSet<Version> &live) {
  scf::ForOp loop = schedule.getLoop();
  int numStages = schedule.getShape().numStages;
  SetVector<Version> all;
  for (BlockArgument carried : loop.getRegionIterArgs())
    for (int iteration = 0; iteration < numStages; ++iteration)
      all.insert(findSource(loop, {carried, iteration}));
  for (int iteration = 0; iteration < numStages; ++iteration)
    for (Operation &op : *loop.getBody())
      for (Value result : op.getResults())
        all.insert({result, iteration});
  return llvm::filter_to_vector(
      all, [&](Version version) { return live.contains(version); });
}

FailureOr<SmallVector<Version>> findLiveVersions(const Schedule &schedule) {
  scf::ForOp loop = schedule.getLoop();
  DenseSet<Version> live;
  for (Operation &op : loop.getBody()->without_terminator()) {
    for (Value input : getInputs(&op)) {
      if (!isReady(schedule, input, &op))
        return op.emitOpError("is scheduled before one of its operands");
      markLive(schedule, {input, schedule.getLead(&op)}, live);
    }
  }
  for (OpResult result : loop.getResults())
    if (!result.use_empty())
      markLive(schedule, {loop.getTiedLoopRegionIterArg(result), 0}, live);
  SmallVector<Version> sorted = sortLiveVersions(schedule, live);
  // The epilogue goes on from the index at which the main loop stops.
  if (schedule.getShape().epilogueSteps > 0)
    sorted.emplace_back(loop.getInductionVar(), 0);
  return sorted;
}

} // namespace tilewright::ttg
