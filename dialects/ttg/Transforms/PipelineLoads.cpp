// With two stages, `for i: use(load(p(i)))` becomes
//
//   if the loop runs:
//     tile = load(p(first))
//     for i:
//       store tile to shared memory
//       if i is not the last: tile = load(p(i + 1))
//       dot
//
// With more, a queue of tiles is carried. Moving a tile along the queue would
// wait for its load, so the body is repeated once for each place in the queue.

#include "dialects/tt/Transforms/LoopBounds.h"
#include "dialects/ttg/Transforms/Lookahead.h"
#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Rewriting.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_PIPELINELOADS
#include "dialects/ttg/Transforms/Passes.h.inc"

namespace {

/// Loads that are issued together, once `consumer` is about to use the tiles
/// that came before them.
struct LoadGroup {
  Operation *consumer;
  SmallVector<Value> tiles;
  BodySlice slice;
};

class LoopPipeliner {
public:
  LoopPipeliner(scf::ForOp loop, unsigned distance)
      : loop(loop), distance(distance), lookahead(loop) {}

  void collectLoads(bool onlyForDots);
  void rewrite();

private:
  /// What the pipelined loop carries.
  struct State {
    SmallVector<Value> carried;
    /// The state of the lookahead, `distance` iterations later.
    SmallVector<Value> ahead;
    /// For each place in the queue, the tiles of all groups.
    SmallVector<SmallVector<Value>> queue;

    SmallVector<Value> flatten() const;
    State withValues(ValueRange values) const;
  };

  void addLoad(tt::LoadOp load, Operation *consumer);
  void addLoadsBehind(Value value, Operation *consumer);

  SmallVector<Value> emitLoads(OpBuilder &builder, const LoadGroup &group,
                               Value index, const State &state);
  State emitPrologue(OpBuilder &builder);
  void emitIteration(OpBuilder &builder, Value index, unsigned place,
                     State &state);
  State emitLoop(OpBuilder &builder, const State &initial);

  scf::ForOp loop;
  unsigned distance;
  Lookahead lookahead;
  SmallVector<LoadGroup> groups;
};

} // namespace

SmallVector<Value> LoopPipeliner::State::flatten() const {
  SmallVector<Value> values(carried);
  llvm::append_range(values, ahead);
  for (const SmallVector<Value> &tiles : queue)
    llvm::append_range(values, tiles);
  return values;
}

LoopPipeliner::State LoopPipeliner::State::withValues(ValueRange values) const {
  auto take = [&](size_t count) {
    SmallVector<Value> taken(values.take_front(count));
    values = values.drop_front(count);
    return taken;
  };
  State state{take(carried.size()), take(ahead.size()), {}};
  for (const SmallVector<Value> &tiles : queue)
    state.queue.push_back(take(tiles.size()));
  return state;
}

/// Takes `load` if its address can be known ahead without the loop's real work.
void LoopPipeliner::addLoad(tt::LoadOp load, Operation *consumer) {
  if (llvm::any_of(groups,
                   [&](const LoadGroup &group) {
                     return group.slice.operations.contains(load);
                   }) ||
      !lookahead.admit(load.getResult()))
    return;
  if (groups.empty() || groups.back().consumer != consumer)
    groups.push_back({consumer, {}, {}});
  groups.back().tiles.push_back(load);
  groups.back().slice.add(loop, load.getResult());
}

void LoopPipeliner::addLoadsBehind(Value value, Operation *consumer) {
  SetVector<Value> sources;
  sources.insert(value);
  for (size_t index = 0; index < sources.size(); ++index) {
    Operation *op = sources[index].getDefiningOp();
    // A scalar dot slices its buffers in an inner loop.
    if (auto view = dyn_cast_if_present<ViewLikeOpInterface>(op))
      sources.insert(view.getViewSource());
    if (!op || op->getBlock() != loop.getBody() ||
        isa<tt::DotOpInterface, tt::SplatOp>(op) || op->getNumRegions())
      continue;
    if (auto load = dyn_cast<tt::LoadOp>(op))
      addLoad(load, consumer);
    else if (llvm::none_of(op->getResultTypes(),
                           llvm::IsaPred<IntegerType, FloatType>))
      sources.insert_range(op->getOperands());
  }
}

void LoopPipeliner::collectLoads(bool onlyForDots) {
  for (Operation &op : *loop.getBody()) {
    // A load that is issued there overlaps all of the dot.
    Operation *consumer = getFirstOperandRead(&op);
    op.walk([&](Operation *dot) {
      if (!isa<tt::DotOpInterface>(dot))
        return;
      for (OpOperand &operand : dot->getOpOperands()) {
        auto read = operand.get().getDefiningOp<LocalLoadOp>();
        if (operand.getOperandNumber() != 2)
          addLoadsBehind(read ? Value(read.getSrc()) : operand.get(), consumer);
      }
    });
  }
  if (onlyForDots)
    return;
  for (auto load : loop.getBody()->getOps<tt::LoadOp>())
    if (isa<RankedTensorType>(load.getType()))
      addLoad(load, load->getNextNode());
}

/// What `update` makes of `values` if `condition` holds, and else `values`.
static SmallVector<Value>
updateIf(OpBuilder &builder, Value condition, ValueRange values,
         function_ref<SmallVector<Value>(OpBuilder &)> update) {
  auto branch = scf::IfOp::create(
      builder, condition.getLoc(), condition,
      [&](OpBuilder &inner, Location loc) {
        scf::YieldOp::create(inner, loc, update(inner));
      },
      [&](OpBuilder &inner, Location loc) {
        scf::YieldOp::create(inner, loc, values);
      });
  return branch.getResults();
}

SmallVector<Value> LoopPipeliner::emitLoads(OpBuilder &builder,
                                            const LoadGroup &group, Value index,
                                            const State &state) {
  IRMapping iteration = lookahead.enter(index, state.ahead);
  return lookahead.compute(builder, group.tiles, iteration);
}

LoopPipeliner::State LoopPipeliner::emitPrologue(OpBuilder &builder) {
  State state;
  state.carried = loop.getInitArgs();
  state.ahead = lookahead.getInitialState();
  for (unsigned place = 0; place < distance; ++place) {
    Value index = lookahead.stepFrom(builder, loop.getLowerBound(), place);
    auto loadAll = [&](OpBuilder &inner) {
      SmallVector<Value> tiles;
      for (const LoadGroup &group : groups)
        llvm::append_range(tiles, emitLoads(inner, group, index, state));
      return tiles;
    };
    state.queue.push_back(
        place == 0
            ? loadAll(builder)
            : updateIf(builder,
                       lookahead.isInLoop(builder, loop.getLowerBound(), place),
                       state.queue[0], loadAll));
    lookahead.advance(builder, index, state.ahead);
  }
  return state;
}

/// Runs the body on the tiles at `place`, and refills that place.
void LoopPipeliner::emitIteration(OpBuilder &builder, Value index,
                                  unsigned place, State &state) {
  IRMapping mapping;
  mapping.map(loop.getInductionVar(), index);
  mapping.map(loop.getRegionIterArgs(), state.carried);
  SmallVector<MutableArrayRef<Value>> slots;
  MutableArrayRef<Value> rest = state.queue[place];
  for (const LoadGroup &group : groups) {
    slots.push_back(rest.take_front(group.tiles.size()));
    rest = rest.drop_front(group.tiles.size());
    mapping.map(group.tiles, slots.back());
  }

  Value later = lookahead.stepFrom(builder, index, distance);
  for (Operation &op : *loop.getBody()) {
    for (auto [group, slot] : llvm::zip_equal(groups, slots)) {
      if (group.consumer != &op)
        continue;
      SmallVector<Value> refilled =
          updateIf(builder, lookahead.isInLoop(builder, index, distance), slot,
                   [&](OpBuilder &inner) {
                     return emitLoads(inner, group, later, state);
                   });
      llvm::copy(refilled, slot.begin());
    }
    bool isPrefetched =
        isa<tt::LoadOp>(op) && mapping.contains(op.getResult(0));
    if (!isPrefetched && !isa<scf::YieldOp>(op))
      builder.clone(op, mapping);
  }
  lookahead.advance(builder, later, state.ahead);
  for (auto [value, next] :
       llvm::zip_equal(state.carried, loop.getYieldedValues()))
    value = mapping.lookupOrDefault(next);
}

LoopPipeliner::State LoopPipeliner::emitLoop(OpBuilder &builder,
                                             const State &initial) {
  auto emitBody = [&](OpBuilder &body, Location loc, Value first,
                      ValueRange values) {
    State state = initial.withValues(values);
    emitIteration(body, first, 0, state);
    for (unsigned place = 1; place < distance; ++place) {
      Value index = lookahead.stepFrom(body, first, place);
      // Addresses advance outside the branch, where they stay easy to analyze.
      State inBranch = state;
      inBranch.ahead.clear();
      inBranch = inBranch.withValues(
          updateIf(body, lookahead.isInLoop(body, first, place),
                   inBranch.flatten(), [&](OpBuilder &inner) {
                     State next = state;
                     emitIteration(inner, index, place, next);
                     next.ahead.clear();
                     return next.flatten();
                   }));
      state.carried = inBranch.carried;
      state.queue = inBranch.queue;
      lookahead.advance(body, lookahead.stepFrom(body, index, distance),
                        state.ahead);
    }
    scf::YieldOp::create(body, loc, state.flatten());
  };
  auto pipelined = scf::ForOp::create(
      builder, loop.getLoc(), loop.getLowerBound(), loop.getUpperBound(),
      lookahead.stepFrom(builder, loop.getStep(), distance - 1),
      initial.flatten(), emitBody);
  pipelined.setUnsignedCmp(loop.getUnsignedCmp());
  return initial.withValues(pipelined.getResults());
}

void LoopPipeliner::rewrite() {
  if (groups.empty())
    return;
  tt::makeRoomForSteps(loop, distance);
  OpBuilder builder(loop);
  loop.replaceAllUsesWith(
      updateIf(builder, lookahead.isInLoop(builder, loop.getLowerBound(), 0),
               loop.getInitArgs(), [&](OpBuilder &inner) {
                 return emitLoop(inner, emitPrologue(inner)).carried;
               }));
  loop.erase();
}

namespace {

struct PipelineLoadsPass : impl::PipelineLoadsBase<PipelineLoadsPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](scf::ForOp loop) {
      int64_t stages = getNumStages(loop, numStages, maxStages);
      if (stages < 2 || mayWriteGlobalMemory(loop))
        return;
      LoopPipeliner pipeliner(loop, stages - 1);
      pipeliner.collectLoads(
          /*onlyForDots=*/!loop->hasAttr(tt::kNumStagesAttr));
      pipeliner.rewrite();
    });
  }
};

} // namespace

} // namespace tilewright::ttg
