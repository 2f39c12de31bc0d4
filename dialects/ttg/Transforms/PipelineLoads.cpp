// A schedule that loads tiles into registers ahead of their use. With N stages:
//
//   stage 0, for iteration i + N - 1     stage N - 1, for iteration i
//                                        store the tiles to shared memory
//   load the tiles, in a branch
//                                        dot
//
// Moving a tile from one register to another would wait for its load, so the
// main loop is unrolled once for each tile in flight.

#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Rewriting.h"
#include "dialects/ttg/Transforms/StageBuilder.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_PIPELINELOADS
#include "dialects/ttg/Transforms/Passes.h.inc"

namespace {

/// Finds the loads of a loop that should run ahead.
class LoadCollector {
public:
  /// Takes those that feed dots, or all if the loop states its stages.
  explicit LoadCollector(scf::ForOp loop);

  /// Tiles that are loaded together, by the operation before which that
  /// happens.
  llvm::MapVector<Operation *, SmallVector<Value>> groups;

private:
  void addLoad(tt::LoadOp load, Operation *consumer);
  void addLoadsBehind(Value value, Operation *consumer);

  scf::ForOp loop;
  /// What the groups' tiles depend on.
  BodySlice slice;
};

} // namespace

void LoadCollector::addLoad(tt::LoadOp load, Operation *consumer) {
  if (slice.operations.contains(load) ||
      !canComputeEarly(loop, load.getResult()))
    return;
  groups[consumer].push_back(load);
  slice.add(loop, load.getResult());
}

void LoadCollector::addLoadsBehind(Value value, Operation *consumer) {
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

LoadCollector::LoadCollector(scf::ForOp loop) : loop(loop) {
  for (Operation &op : *loop.getBody()) {
    // A load that is issued there overlaps all of the dot.
    Operation *consumer = getFirstOperandRead(&op);
    op.walk([&](tt::DotOpInterface dot) {
      for (OpOperand &operand : dot->getOpOperands()) {
        auto read = operand.get().getDefiningOp<LocalLoadOp>();
        if (!dot.isAccumulator(operand))
          addLoadsBehind(read ? Value(read.getSrc()) : operand.get(), consumer);
      }
    });
  }
  if (!loop->hasAttr(tt::kNumStagesAttr))
    return;
  for (auto load : loop.getBody()->getOps<tt::LoadOp>())
    if (isa<RankedTensorType>(load.getType()))
      addLoad(load, load->getNextNode());
}

static LogicalResult pipelineLoads(scf::ForOp loop, unsigned stages) {
  if (stages < 2 || mayWriteGlobalMemory(loop))
    return success();
  LoadCollector loads(loop);
  if (loads.groups.empty())
    return success();
  loop->removeAttr(tt::kNumStagesAttr);
  Schedule schedule(loop, {.numStages = stages, .unrollFactor = stages - 1});
  StageBuilder early(schedule, {0, Predication::Branch});
  SmallVector<std::pair<Value, Value>> replacements;
  for (const auto &[consumer, tiles] : loads.groups) {
    early.setInsertionPoint(consumer);
    IRMapping clones;
    early.cloneSlice(tiles, clones);
    for (Value tile : tiles)
      replacements.emplace_back(tile, clones.lookup(tile));
  }
  // One tile may be part of another's address, so all are cloned first.
  for (auto [tile, clone] : replacements) {
    tile.replaceAllUsesWith(clone);
    tile.getDefiningOp()->erase();
  }
  early.setInsertionPoint(schedule.getLoop().getBody()->getTerminator());
  early.cloneUpdates();
  return expandSchedule(schedule);
}

namespace {

struct PipelineLoadsPass : impl::PipelineLoadsBase<PipelineLoadsPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](scf::ForOp loop) {
      if (failed(pipelineLoads(loop, getNumStages(loop, numStages, maxStages))))
        signalPassFailure();
    });
  }
};

} // namespace

} // namespace tilewright::ttg
