#include "dialects/ttg/Analysis/AccessOrder.h"
#include "dialects/ttg/Transforms/PartEmitter.h"
#include "dialects/ttg/Transforms/Rewriting.h"
#include "dialects/ttg/Transforms/Splitting.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;

namespace tilewright::ttg {

/// Matrix instructions need so many rows and columns.
constexpr int64_t kLeastDotExtent = 16;

/// An effect on a tile that can be had a part at a time.
static bool isSink(Operation *op) {
  return isa<tt::StoreOp, tt::AtomicRMWOp, tt::AssertOp>(op) && op->use_empty();
}

static bool isOrderingAtomic(Operation *op) {
  auto atomic = dyn_cast<tt::AtomicRMWOp>(op);
  return atomic && atomic.getSem() != tt::MemSemantic::RELAXED;
}

/// Whether no load may move across `op`. Plain stores allow it, except for the
/// loads that read them back.
static bool isFence(Operation *op) {
  return isOrderingAtomic(op) || (!isSink(op) && mayWriteGlobalMemory(op));
}

/// Whether `op` may load from a buffer that one of `sinks` wrote.
static bool readsBack(Operation *op, ArrayRef<Operation *> sinks) {
  AccessOrder order;
  bool found = false;
  op->walk([&](tt::LoadOp load) {
    found |= llvm::any_of(sinks, [&](Operation *sink) {
      return isa<tt::AccessOpInterface>(sink) &&
             (order.mayShareArgument(sink, load) ||
              order.findInPlaceDependence(sink, load) != Overlap::None);
    });
  });
  return found;
}

static ArrayRef<int64_t> getTileShape(Operation *sink) {
  return tt::getShape(sink->getOperand(0).getType());
}

namespace {

/// Sinks in a row whose parts may take turns in one loop.
using SinkGroup = SmallVector<Operation *>;

/// Splits the sinks between two fences. The axes are the largest sink's
/// dimensions.
class SinkSplitter {
public:
  SinkSplitter(Operation *begin, Operation *end, ArrayRef<Operation *> sinks,
               int64_t partBits)
      : begin(begin), end(end), partBits(partBits),
        cheap(end->getParentOfType<tt::FuncOp>()),
        main(*llvm::max_element(sinks,
                                [](Operation *lhs, Operation *rhs) {
                                  return llvm::product_of(getTileShape(lhs)) <
                                         llvm::product_of(getTileShape(rhs));
                                })),
        partsPerAxis(getTileShape(main).size(), 1) {
    for (Operation *sink : sinks)
      axesOf[sink] = getWholeCut(sink->getOperand(0));
  }

  /// Whether it changed anything.
  bool split();

private:
  Cut getCut(Operation *sink) const;
  PartPlan makePlan() const;
  void matchAxes();
  bool canHalve(size_t axis) const;
  int64_t getStoredPartBits() const;
  int64_t getExcessBits() const;
  bool halveBestAxis(bool mayRepeatWork);
  bool cutIndependentAxisAlone();
  void chooseParts();

  bool mayOverwriteInput(const PartPlan &plan, Operation *sink);
  SmallVector<SinkGroup> groupSinks();

  void emitSinks(const PartPlan &plan, PartEmitter &emitter,
                 const SinkGroup &group);
  SmallVector<std::pair<Value, Cut>> findSpilledParts(const PartPlan &plan);
  void emitWithSpills(const PartPlan &plan, ArrayRef<SinkGroup> groups);

  Operation *begin;
  Operation *end;
  int64_t partBits;
  CheapValues cheap;
  AccessOrder order;
  Operation *main;
  SmallVector<int64_t> partsPerAxis;
  /// The axis of each dimension of each sink, even if it has one part.
  llvm::MapVector<Operation *, Cut> axesOf;
};

} // namespace

Cut SinkSplitter::getCut(Operation *sink) const {
  Cut cut = axesOf.lookup(sink);
  for (int &axis : cut)
    if (axis != kWhole && partsPerAxis[axis] == 1)
      axis = kWhole;
  return cut;
}

PartPlan SinkSplitter::makePlan() const {
  PartPlan plan(begin, end, partsPerAxis);
  for (Operation *sink : llvm::make_first_range(axesOf))
    plan.demandOperands(sink, getCut(sink));
  return plan;
}

/// Gives each axis to the dimension of each sink that then shares most with the
/// largest sink.
void SinkSplitter::matchAxes() {
  for (auto [axis, extent] : llvm::enumerate(getTileShape(main))) {
    if (extent == 1)
      continue;
    axesOf[main][axis] = static_cast<int>(axis);
    partsPerAxis[axis] = 2;
    for (auto &[sink, cut] : axesOf) {
      int64_t leastBits = INT64_MAX;
      int *best = nullptr;
      for (auto [slot, own] : llvm::zip_equal(cut, getTileShape(sink))) {
        if (sink == main || slot != kWhole || own != extent)
          continue;
        slot = static_cast<int>(axis);
        if (int64_t bits = makePlan().getTotalBits(cheap); bits < leastBits)
          std::tie(leastBits, best) = std::pair(bits, &slot);
        slot = kWhole;
      }
      if (best)
        *best = static_cast<int>(axis);
    }
    partsPerAxis[axis] = 1;
  }
}

bool SinkSplitter::canHalve(size_t axis) const {
  bool hasDot = false;
  end->getParentOp()->walk([&](tt::DotOpInterface) { hasDot = true; });
  bool isMatrixAxis = hasDot && axis + 2 >= partsPerAxis.size();
  return getTileShape(main)[axis] / partsPerAxis[axis] >
         (isMatrixAxis ? kLeastDotExtent : 1);
}

int64_t SinkSplitter::getStoredPartBits() const {
  Value stored = main->getOperand(isa<tt::AssertOp>(main) ? 0 : 1);
  return getTensorBits(stored.getType()) / llvm::product_of(partsPerAxis);
}

/// Of the tensors that some axis can shrink.
int64_t SinkSplitter::getExcessBits() const {
  PartPlan plan(begin, end, partsPerAxis);
  for (const auto &[sink, axes] : axesOf)
    plan.demandOperands(sink, axes);
  return plan.getExcessBits(cheap, partBits) +
         std::max<int64_t>(getStoredPartBits() - partBits, 0);
}

/// Of the axes that shrink something too large, takes the one that leaves
/// least.
bool SinkSplitter::halveBestAxis(bool mayRepeatWork) {
  int64_t excess = getExcessBits();
  int64_t leastBits = INT64_MAX;
  int64_t *best = nullptr;
  for (auto [axis, count] : llvm::enumerate(partsPerAxis)) {
    if (excess == 0 || !canHalve(axis))
      continue;
    count *= 2;
    PartPlan plan = makePlan();
    if (int64_t bits = plan.getTotalBits(cheap);
        bits < leastBits && (mayRepeatWork || !plan.repeatsWork()) &&
        getExcessBits() < excess)
      std::tie(leastBits, best) = std::pair(bits, &count);
    count /= 2;
  }
  if (best)
    *best *= 2;
  return best != nullptr;
}

/// For rows that are too long even one at a time. Their reductions stay whole
/// here, and are split afterwards.
bool SinkSplitter::cutIndependentAxisAlone() {
  SmallVector<int64_t> before = partsPerAxis;
  for (auto [axis, extent] : llvm::enumerate(getTileShape(main))) {
    partsPerAxis.assign(before.size(), 1);
    while (partsPerAxis[axis] < extent && getStoredPartBits() > partBits)
      partsPerAxis[axis] *= 2;
    if (getStoredPartBits() <= partBits && !makePlan().mixesElements(cheap))
      return true;
  }
  partsPerAxis = before;
  return false;
}

void SinkSplitter::chooseParts() {
  matchAxes();
  while (halveBestAxis(/*mayRepeatWork=*/false)) {
  }
  if (getStoredPartBits() <= partBits || cutIndependentAxisAlone())
    return;
  while (getStoredPartBits() > partBits &&
         halveBestAxis(/*mayRepeatWork=*/true)) {
  }
}

/// Whether a part of `sink` may write what a later part is to load.
bool SinkSplitter::mayOverwriteInput(const PartPlan &plan, Operation *sink) {
  Cut cut = getCut(sink);
  if (!isa<tt::AccessOpInterface>(sink) || isWhole(cut))
    return false;
  return llvm::any_of(plan.getRepeatedLoads(), [&](Operation *load) {
    Operation *beside = sink->getBlock()->findAncestorOpInBlock(*load);
    if (beside && sink->isBeforeInBlock(beside))
      return false;
    Overlap overlap = order.findDependence(load, sink);
    if (overlap != Overlap::SamePosition)
      return overlap == Overlap::Unknown;
    Value loaded = load->getResult(0);
    return llvm::any_of(plan.getCuts(loaded), [&](const Cut &own) {
      return own != cut && !(isWhole(own) && plan.isAvailable(loaded));
    });
  });
}

SmallVector<SinkGroup> SinkSplitter::groupSinks() {
  SmallVector<SinkGroup> groups(1);
  for (Operation *sink : llvm::make_first_range(axesOf)) {
    // Whole sinks follow their group's loop, in their own order.
    auto mayBeOvertaken = [&](Operation *earlier) {
      if (!isa<tt::AccessOpInterface>(earlier) ||
          !isa<tt::AccessOpInterface>(sink) || isWhole(getCut(sink)))
        return false;
      Overlap overlap = std::max(order.findDependence(earlier, sink),
                                 order.findInPlaceDependence(earlier, sink));
      return overlap == Overlap::SamePosition ? getCut(earlier) != getCut(sink)
                                              : overlap == Overlap::Unknown;
    };
    if (llvm::any_of(groups.back(), mayBeOvertaken))
      groups.emplace_back();
    groups.back().push_back(sink);
  }
  return groups;
}

void SinkSplitter::emitSinks(const PartPlan &plan, PartEmitter &emitter,
                             const SinkGroup &group) {
  emitter.emitDemands([&](Operation *sink) {
    if (!llvm::is_contained(group, sink) || isWhole(getCut(sink)))
      return;
    // A sink that lacks an axis comes up several times. It must act once, and
    // after every load of its elements.
    Cut cut = getCut(sink);
    OpBuilder &builder = emitter.getBuilder();
    auto once =
        scf::IfOp::create(builder, sink->getLoc(), emitter.isLastVisit(cut));
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(once.thenBlock());
    if (auto operandCuts = plan.getOperandCuts(sink, cut))
      emitter.copy(sink, *operandCuts, cut);
  });
  // What was not split must still follow the loads that it followed.
  for (Operation *sink : group)
    if (isWhole(getCut(sink)))
      sink->moveBefore(end);
}

/// What the sinks need that is not cheap to compute again.
SmallVector<std::pair<Value, Cut>>
SinkSplitter::findSpilledParts(const PartPlan &plan) {
  SmallVector<std::pair<Value, Cut>> results;
  SmallVector<std::pair<Operation *, Cut>> work;
  for (Operation *sink : llvm::make_first_range(axesOf))
    work.emplace_back(sink, getCut(sink));
  for (size_t next = 0; next < work.size(); ++next) {
    auto [op, cut] = work[next];
    for (auto [operand, operandCut] :
         llvm::zip(op->getOperands(),
                   plan.getOperandCuts(op, cut).value_or(SmallVector<Cut>()))) {
      if (isWhole(operandCut))
        continue;
      std::pair source(operand.getDefiningOp(), operandCut);
      std::pair result(operand, operandCut);
      if (!cheap.contains(operand) && !llvm::is_contained(results, result))
        results.push_back(result);
      if (cheap.contains(operand) && source.first &&
          !llvm::is_contained(work, source))
        work.push_back(source);
    }
  }
  return results;
}

/// Every loop first computes everything. Those after the first take the results
/// from the spill buffer, which leaves their own loads and dots dead.
void SinkSplitter::emitWithSpills(const PartPlan &plan,
                                  ArrayRef<SinkGroup> groups) {
  SmallVector<std::pair<Value, Cut>> results = findSpilledParts(plan);
  scf::ForOp computeLoop = createPartLoop(plan);
  PartEmitter compute(plan, computeLoop);
  compute.emitDemands();
  OpBuilder builder(computeLoop);
  SmallVector<Value> spillBuffers;
  for (const auto &[value, cut] : results) {
    spillBuffers.push_back(SpillAllocOp::create(
        builder, value.getLoc(), builder.getType<SpillBufferType>(),
        llvm::product_of(partsPerAxis)));
    SpillStoreOp::create(compute.getBuilder(), value.getLoc(),
                         spillBuffers.back(), computeLoop.getInductionVar(),
                         compute.getPart(value, cut));
  }
  // Every warp's loads come before any warp's store.
  builder.setInsertionPoint(end);
  gpu::BarrierOp::create(builder, end->getLoc());

  for (const SinkGroup &group : groups) {
    scf::ForOp storeLoop = createPartLoop(plan);
    PartEmitter store(plan, storeLoop);
    for (auto [result, buffer] : llvm::zip_equal(results, spillBuffers)) {
      const auto &[value, cut] = result;
      store.provide(value, cut,
                    SpillLoadOp::create(store.getBuilder(), value.getLoc(),
                                        plan.getPartType(value, cut), buffer,
                                        storeLoop.getInductionVar()));
    }
    emitSinks(plan, store, group);
  }
}

bool SinkSplitter::split() {
  chooseParts();
  if (llvm::product_of(partsPerAxis) == 1)
    return false;
  PartPlan plan = makePlan();
  SmallVector<SinkGroup> groups = groupSinks();
  if (groups.size() > 1 || plan.mixesElements(cheap) ||
      llvm::any_of(groups[0], [&](Operation *sink) {
        return mayOverwriteInput(plan, sink);
      })) {
    emitWithSpills(plan, groups);
  } else {
    PartEmitter emitter(plan, createPartLoop(plan));
    emitSinks(plan, emitter, groups[0]);
  }
  for (Operation *sink : llvm::make_first_range(axesOf))
    if (!isWhole(getCut(sink)))
      sink->erase();
  return true;
}

void splitSinks(Block &block, int64_t partBits) {
  Operation *begin = &block.front();
  SmallVector<Operation *> sinks;
  auto finishBefore = [&](Operation *end) {
    bool isSplit =
        !sinks.empty() && SinkSplitter(begin, end, sinks, partBits).split();
    sinks.clear();
    begin = end;
    return isSplit;
  };
  for (Operation &op : llvm::make_early_inc_range(block)) {
    // Parts have other layouts than the whole, so another warp may read them.
    bool mustFollowSinks = isOrderingAtomic(&op) || readsBack(&op, sinks);
    if (mustFollowSinks && !sinks.empty() && finishBefore(&op)) {
      OpBuilder builder(&op);
      gpu::BarrierOp::create(builder, op.getLoc());
    }
    Operation *next = op.getNextNode();
    if (isSink(&op))
      sinks.push_back(&op);
    if (isFence(&op) || !next) {
      finishBefore(isSink(&op) ? next : &op);
      begin = next;
    }
  }
}

} // namespace tilewright::ttg
