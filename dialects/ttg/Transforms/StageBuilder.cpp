#include "dialects/ttg/Transforms/StageBuilder.h"

#include "dialects/tt/IR/Walk.h"
#include "dialects/ttg/IR/Dialect.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tilewright::ttg {

void BodySlice::add(scf::ForOp loop, ValueRange values) {
  for (Value value : values) {
    if (value.getParentBlock() != loop.getBody() ||
        value == loop.getInductionVar())
      continue;
    if (auto argument = dyn_cast<BlockArgument>(value))
      carried.insert(argument);
    else if (operations.insert(value.getDefiningOp()).second)
      value.getDefiningOp()->walk(
          [&](Operation *inner) { add(loop, inner->getOperands()); });
  }
}

void BodySlice::addUpdates(scf::ForOp loop) {
  // The list grows while it is read.
  size_t next = 0;
  while (next < carried.size())
    add(loop, loop.getTiedLoopYieldedValue(carried[next++])->get());
}

/// Whether `op` holds no more than arithmetic on addresses, and loads.
static bool isLight(Operation *op) {
  return !tt::anyOp(op, [](Operation *inner) {
    return isa<TritonGPUDialect>(inner->getDialect()) ||
           isa<tt::DotOpInterface, tt::CombinerOpInterface,
               LoopLikeOpInterface>(inner);
  });
}

bool canComputeEarly(scf::ForOp loop, ValueRange values) {
  BodySlice slice;
  slice.add(loop, values);
  BodySlice updates = {.carried = slice.carried};
  updates.addUpdates(loop);
  return llvm::all_of(slice.operations, isLight) &&
         llvm::all_of(updates.operations, isLight) &&
         llvm::all_of(updates.operations, isMemoryEffectFree);
}

void StageBuilder::cloneSlice(ValueRange values, IRMapping &clones) {
  BodySlice slice;
  slice.add(schedule.getLoop(), values);
  for (BlockArgument carried : slice.carried) {
    BlockArgument &twin = carriedClones[carried];
    if (!twin)
      twin = schedule.addCarriedValue(
          schedule.getLoop().getTiedLoopInit(carried)->get());
    clones.map(carried, twin);
  }
  for (Operation &op : *schedule.getLoop().getBody())
    if (slice.operations.contains(&op) && !clones.contains(&op))
      clone(op, clones);
}

void StageBuilder::cloneUpdates() {
  llvm::SaveAndRestore unbranched(placement.predication, Predication::Masks);
  BodySlice updates;
  updates.carried.insert_range(carriedClones.keys());
  updates.addUpdates(schedule.getLoop());
  SmallVector<Value> yielded;
  for (BlockArgument carried : updates.carried)
    yielded.push_back(
        schedule.getLoop().getTiedLoopYieldedValue(carried)->get());
  IRMapping clones;
  cloneSlice(yielded, clones);
  for (auto [carried, next] : llvm::zip_equal(updates.carried, yielded))
    schedule.setNextValue(carriedClones[carried], clones.lookupOrDefault(next));
}

} // namespace tilewright::ttg
