#include "conversion/CPU/LinalgToLoops/DryRun.h"

using namespace mlir;

namespace tilewright::cpu {

bool isScalarCode(Operation &op) {
  return llvm::none_of(op.getOperandTypes(), llvm::IsaPred<TensorType>) &&
         llvm::none_of(op.getResultTypes(), llvm::IsaPred<TensorType>) &&
         op.getNumRegions() == 0 && isReadOnly(&op);
}

Values buildDryRun(Builder &builder, scf::ForOp loop,
                   ArrayRef<BlockArgument> scalars, Values state,
                   IRMapping &copies,
                   function_ref<Values(ValueRange)> inspect) {
  for (BlockArgument scalar : scalars)
    state.push_back(loop.getTiedLoopInit(scalar)->get());
  auto buildTrip = [&](Value counter, ValueRange carried) {
    copies.map(loop.getInductionVar(), counter);
    copies.map(scalars, carried.take_back(scalars.size()));
    for (Operation &op : loop.getBody()->without_terminator())
      if (isScalarCode(op))
        builder.clone(op, copies);
    Values next = inspect(carried.drop_back(scalars.size()));
    for (BlockArgument scalar : scalars)
      next.push_back(
          copies.lookupOrDefault(loop.getTiedLoopYieldedValue(scalar)->get()));
    return next;
  };
  state = builder.loop(loop.getLowerBound(), loop.getUpperBound(),
                       loop.getStep(), state, buildTrip);
  state.front().getDefiningOp<scf::ForOp>().setUnsignedCmp(
      loop.getUnsignedCmp());
  state.pop_back_n(scalars.size());
  return state;
}

void skipIf(Builder &builder, scf::ForOp loop, Value isDone) {
  loop.setUpperBound(
      builder.select(isDone, loop.getLowerBound(), loop.getUpperBound()));
}

} // namespace tilewright::cpu
