#include "dialects/ttg/Transforms/Lookahead.h"

#include "dialects/ttg/IR/Dialect.h"

using namespace mlir;

namespace tilewright::ttg {

int64_t getNumStages(scf::ForOp loop, unsigned usual, unsigned most) {
  auto request = loop->getAttrOfType<IntegerAttr>(tt::kNumStagesAttr);
  return std::min<int64_t>(request ? request.getInt() : usual, most);
}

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

/// Whether `op` is, or holds, more than arithmetic on addresses and loads.
static bool isWork(Operation *op) {
  WalkResult walk = op->walk([](Operation *inner) {
    return isa<tt::DotOpInterface, tt::CombinerOpInterface,
               LoopLikeOpInterface>(inner) ||
                   isa<TritonGPUDialect>(inner->getDialect())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return walk.wasInterrupted();
}

bool Lookahead::admit(ValueRange values) {
  BodySlice needed;
  needed.add(loop, values);
  BodySlice grown = step;
  grown.carried.insert_range(needed.carried);
  for (size_t index = 0; index < grown.carried.size(); ++index)
    grown.add(loop, loop.getTiedLoopYieldedValue(grown.carried[index])->get());
  // The state also advances through iterations that do not exist.
  if (llvm::any_of(needed.operations, isWork) ||
      llvm::any_of(grown.operations, isWork) ||
      !llvm::all_of(grown.operations, isMemoryEffectFree))
    return false;
  step = grown;
  return true;
}

SmallVector<Value> Lookahead::getInitialState() {
  return llvm::map_to_vector(step.carried, [&](BlockArgument carried) -> Value {
    return loop.getTiedLoopInit(carried)->get();
  });
}

void Lookahead::advance(OpBuilder &builder, Value index,
                        MutableArrayRef<Value> state) {
  SmallVector<Value> yielded;
  for (BlockArgument carried : step.carried)
    yielded.push_back(loop.getTiedLoopYieldedValue(carried)->get());
  IRMapping iteration = enter(index, state);
  llvm::copy(compute(builder, yielded, iteration), state.begin());
}

IRMapping Lookahead::enter(Value index, ValueRange state) {
  IRMapping iteration;
  iteration.map(loop.getInductionVar(), index);
  iteration.map(step.carried, state);
  return iteration;
}

Value restrictMask(OpBuilder &builder, Value pointers, Value mask,
                   Value condition) {
  Location loc = pointers.getLoc();
  if (isa<RankedTensorType>(pointers.getType()))
    condition = tt::SplatOp::create(
        builder, loc, tt::getMaskType(pointers.getType()), condition);
  return mask ? arith::AndIOp::create(builder, loc, mask, condition)
              : condition;
}

static void restrictLoads(Operation *op, Value condition) {
  op->walk([&](tt::LoadOp load) {
    OpBuilder builder(load);
    load.getMaskMutable().assign(
        restrictMask(builder, load.getPtr(), load.getMask(), condition));
  });
}

SmallVector<Value> Lookahead::compute(OpBuilder &builder, ValueRange values,
                                      IRMapping &iteration, Value exists) {
  BodySlice slice;
  slice.add(loop, values);
  for (Operation &op : *loop.getBody()) {
    if (!slice.operations.contains(&op) || iteration.contains(&op))
      continue;
    Operation *copy = builder.clone(op, iteration);
    if (exists)
      restrictLoads(copy, exists);
  }
  return llvm::map_to_vector(
      values, [&](Value value) { return iteration.lookupOrDefault(value); });
}

Value Lookahead::stepFrom(OpBuilder &builder, Value index, unsigned steps) {
  for (; steps > 0; --steps)
    index =
        arith::AddIOp::create(builder, loop.getLoc(), index, loop.getStep());
  return index;
}

/// Comparing distances keeps clear of overflow.
Value Lookahead::isInLoop(OpBuilder &builder, Value index, unsigned steps) {
  if (steps != 0) {
    Value left = arith::SubIOp::create(builder, loop.getLoc(),
                                       loop.getUpperBound(), index);
    return arith::CmpIOp::create(builder, loop.getLoc(),
                                 arith::CmpIPredicate::ugt, left,
                                 stepFrom(builder, loop.getStep(), steps - 1));
  }
  return arith::CmpIOp::create(builder, loop.getLoc(),
                               loop.getUnsignedCmp()
                                   ? arith::CmpIPredicate::ult
                                   : arith::CmpIPredicate::slt,
                               index, loop.getUpperBound());
}

Operation *getFirstOperandRead(Operation *op) {
  while (isa_and_present<LocalLoadOp, MemDescSubsliceOp>(op->getPrevNode()))
    op = op->getPrevNode();
  return op;
}

} // namespace tilewright::ttg
