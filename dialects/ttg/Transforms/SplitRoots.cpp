#include "dialects/tt/IR/Walk.h"
#include "dialects/ttg/Analysis/AccessOrder.h"
#include "dialects/ttg/Transforms/Rewriting.h"
#include "dialects/ttg/Transforms/Splitting.h"
#include "dialects/ttg/Transforms/SubtileEmitter.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;

namespace tilewright::ttg {

/// Matrix instructions need at least this many rows and columns.
constexpr int64_t kLeastDotExtent = 16;

/// Whether `op` ends a computation, and can act on one subtile at a time.
static bool isRoot(Operation *op) {
  return isa<tt::StoreOp, tt::AtomicRMWOp, tt::AssertOp>(op) && op->use_empty();
}

static bool isOrderingAtomic(Operation *op) {
  auto atomic = dyn_cast<tt::AtomicRMWOp>(op);
  return atomic && atomic.getSem() != tt::MemSemantic::RELAXED;
}

/// Whether no load may move across `op`. Plain stores allow it, except for the
/// loads that read them back.
static bool isFence(Operation *op) {
  return isOrderingAtomic(op) || (!isRoot(op) && mayWriteGlobalMemory(op));
}

/// Whether `op` may load from a buffer that one of `roots` wrote.
static bool readsBack(Operation *op, ArrayRef<Operation *> roots) {
  AccessOrder order;
  for (tt::LoadOp load : tt::collectOps<tt::LoadOp>(op))
    for (Operation *root : roots)
      if (isa<tt::AccessOpInterface>(root) &&
          (order.mayShareArgument(root, load) ||
           order.findInPlaceDependence(root, load) != Overlap::None))
        return true;
  return false;
}

static ArrayRef<int64_t> getTileShape(Operation *root) {
  return tt::getShape(root->getOperand(0).getType());
}

static int64_t countTileElements(Operation *root) {
  return llvm::product_of(getTileShape(root));
}

namespace {

/// Consecutive roots whose subtiles may be interleaved in one loop.
using RootGroup = SmallVector<Operation *>;

/// Splits the roots between two fences. The axes are the largest root's
/// dimensions.
class RootSplitter {
public:
  RootSplitter(Operation *begin, Operation *end, ArrayRef<Operation *> roots,
               int64_t subtileBits)
      : begin(begin), end(end), subtileBits(subtileBits),
        cheap(end->getParentOfType<tt::FuncOp>()),
        largest(std::ranges::max(roots, {}, countTileElements)),
        subtilesPerAxis(getTileShape(largest).size(), 1) {
    for (Operation *root : roots)
      axesOf[root] = getWholeMap(root->getOperand(0));
  }

  /// Returns whether it changed anything.
  bool split();

private:
  AxisMap getAxisMap(Operation *root) const;
  SubtilePlan makePlan() const;
  void matchAxes();
  bool canHalve(size_t axis) const;
  int64_t getStoredSubtileBits() const;
  int64_t getExcessBits() const;
  bool halveBestAxis(bool mayRepeatWork);
  bool splitIndependentAxisAlone();
  void chooseSubtiles();

  bool mayOverwriteInput(const SubtilePlan &plan, Operation *root);
  SmallVector<RootGroup> groupRoots();

  void emitRoots(const SubtilePlan &plan, SubtileEmitter &emitter,
                 const RootGroup &group);
  SmallVector<std::pair<Value, AxisMap>>
  findSpilledSubtiles(const SubtilePlan &plan);
  void emitWithSpills(const SubtilePlan &plan, ArrayRef<RootGroup> groups);

  Operation *begin;
  Operation *end;
  int64_t subtileBits;
  CheapValues cheap;
  AccessOrder order;
  Operation *largest;
  SmallVector<int64_t> subtilesPerAxis;
  /// The axis of each dimension of each root, even if it has one subtile.
  llvm::MapVector<Operation *, AxisMap> axesOf;
};

} // namespace

AxisMap RootSplitter::getAxisMap(Operation *root) const {
  AxisMap map = axesOf.lookup(root);
  for (int &axis : map)
    if (axis != kWhole && subtilesPerAxis[axis] == 1)
      axis = kWhole;
  return map;
}

SubtilePlan RootSplitter::makePlan() const {
  SubtilePlan plan(begin, end, subtilesPerAxis);
  for (Operation *root : llvm::make_first_range(axesOf))
    plan.demandOperands(root, getAxisMap(root));
  return plan;
}

/// Chooses which dimension of each other root an axis splits: the one with
/// which that root shares the most computation with the largest.
void RootSplitter::matchAxes() {
  for (auto [axis, extent] : llvm::enumerate(getTileShape(largest))) {
    if (extent == 1)
      continue;
    axesOf[largest][axis] = static_cast<int>(axis);
    subtilesPerAxis[axis] = 2;
    for (auto &[root, map] : axesOf) {
      int64_t leastBits = INT64_MAX;
      int *best = nullptr;
      for (auto [slot, own] : llvm::zip_equal(map, getTileShape(root))) {
        if (root == largest || slot != kWhole || own != extent)
          continue;
        slot = static_cast<int>(axis);
        if (int64_t bits = makePlan().getTotalBits(cheap); bits < leastBits)
          std::tie(leastBits, best) = std::pair(bits, &slot);
        slot = kWhole;
      }
      if (best)
        *best = static_cast<int>(axis);
    }
    subtilesPerAxis[axis] = 1;
  }
}

bool RootSplitter::canHalve(size_t axis) const {
  bool hasDot = tt::containsOp<tt::DotOpInterface>(end->getParentOp());
  bool isMatrixAxis = hasDot && axis + 2 >= subtilesPerAxis.size();
  return getTileShape(largest)[axis] / subtilesPerAxis[axis] >
         (isMatrixAxis ? kLeastDotExtent : 1);
}

int64_t RootSplitter::getStoredSubtileBits() const {
  Value stored = largest->getOperand(isa<tt::AssertOp>(largest) ? 0 : 1);
  return getTensorBits(stored.getType()) / llvm::product_of(subtilesPerAxis);
}

/// By how much subtiles are too large, counting only the tensors that some axis
/// can shrink.
int64_t RootSplitter::getExcessBits() const {
  SubtilePlan plan(begin, end, subtilesPerAxis);
  for (const auto &[root, axes] : axesOf)
    plan.demandOperands(root, axes);
  return plan.getExcessBits(cheap, subtileBits) +
         std::max<int64_t>(getStoredSubtileBits() - subtileBits, 0);
}

/// Doubles the subtiles along one axis. Among the axes that shrink a subtile
/// that is too large, it takes the one that leaves the fewest bits in all.
bool RootSplitter::halveBestAxis(bool mayRepeatWork) {
  int64_t excess = getExcessBits();
  int64_t leastBits = INT64_MAX;
  int64_t *best = nullptr;
  for (auto [axis, count] : llvm::enumerate(subtilesPerAxis)) {
    if (excess == 0 || !canHalve(axis))
      continue;
    count *= 2;
    SubtilePlan plan = makePlan();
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

/// For rows that are too long even one at a time: splits only along an axis on
/// which elements are independent. The rows' reductions are split afterwards.
bool RootSplitter::splitIndependentAxisAlone() {
  SmallVector<int64_t> before = subtilesPerAxis;
  for (auto [axis, extent] : llvm::enumerate(getTileShape(largest))) {
    subtilesPerAxis.assign(before.size(), 1);
    while (subtilesPerAxis[axis] < extent &&
           getStoredSubtileBits() > subtileBits)
      subtilesPerAxis[axis] *= 2;
    if (getStoredSubtileBits() <= subtileBits &&
        !makePlan().mixesElements(cheap))
      return true;
  }
  subtilesPerAxis = before;
  return false;
}

void RootSplitter::chooseSubtiles() {
  matchAxes();
  while (halveBestAxis(/*mayRepeatWork=*/false)) {
  }
  if (getStoredSubtileBits() <= subtileBits || splitIndependentAxisAlone())
    return;
  while (getStoredSubtileBits() > subtileBits &&
         halveBestAxis(/*mayRepeatWork=*/true)) {
  }
}

/// Whether a subtile of `root` may write what a later subtile is to load.
bool RootSplitter::mayOverwriteInput(const SubtilePlan &plan, Operation *root) {
  AxisMap map = getAxisMap(root);
  if (!isa<tt::AccessOpInterface>(root) || isWhole(map))
    return false;
  return llvm::any_of(plan.getRecomputedValues(), [&](Value loaded) {
    auto load = loaded.getDefiningOp<tt::LoadOp>();
    if (!load)
      return false;
    Operation *beside = root->getBlock()->findAncestorOpInBlock(*load);
    if (beside && root->isBeforeInBlock(beside))
      return false;
    Overlap overlap = order.findDependence(load, root);
    if (overlap != Overlap::SamePosition)
      return overlap == Overlap::Unknown;
    return llvm::any_of(plan.getAxisMaps(loaded), [&](const AxisMap &own) {
      return own != map && plan.isRecomputed(loaded, own);
    });
  });
}

SmallVector<RootGroup> RootSplitter::groupRoots() {
  SmallVector<RootGroup> groups(1);
  for (Operation *root : llvm::make_first_range(axesOf)) {
    // Whole roots follow their group's loop, in their own order.
    auto mayBeOvertaken = [&](Operation *earlier) {
      if (!isa<tt::AccessOpInterface>(earlier) ||
          !isa<tt::AccessOpInterface>(root) || isWhole(getAxisMap(root)))
        return false;
      Overlap overlap = std::max(order.findDependence(earlier, root),
                                 order.findInPlaceDependence(earlier, root));
      return overlap == Overlap::SamePosition
                 ? getAxisMap(earlier) != getAxisMap(root)
                 : overlap == Overlap::Unknown;
    };
    if (llvm::any_of(groups.back(), mayBeOvertaken))
      groups.emplace_back();
    groups.back().push_back(root);
  }
  return groups;
}

void RootSplitter::emitRoots(const SubtilePlan &plan, SubtileEmitter &emitter,
                             const RootGroup &group) {
  emitter.emitDemands([&](Operation *root) {
    if (!llvm::is_contained(group, root) || isWhole(getAxisMap(root)))
      return;
    // A root that lacks an axis comes up several times. It must act once, and
    // after every load of its elements.
    AxisMap map = getAxisMap(root);
    OpBuilder &builder = emitter.getBuilder();
    auto once =
        scf::IfOp::create(builder, root->getLoc(), emitter.isLastVisit(map));
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(once.thenBlock());
    if (auto operandMaps = plan.getOperandMaps(root, map))
      emitter.copy(root, *operandMaps, map);
  });
  // What was not split must still follow the loads that it followed.
  for (Operation *root : group)
    if (isWhole(getAxisMap(root)))
      root->moveBefore(end);
}

/// What the roots need that is not cheap to compute again.
SmallVector<std::pair<Value, AxisMap>>
RootSplitter::findSpilledSubtiles(const SubtilePlan &plan) {
  SmallVector<std::pair<Value, AxisMap>> results;
  SmallVector<std::pair<Operation *, AxisMap>> work;
  for (Operation *root : llvm::make_first_range(axesOf))
    work.emplace_back(root, getAxisMap(root));
  for (size_t next = 0; next < work.size(); ++next) {
    auto [op, map] = work[next];
    for (auto [operand, operandMap] : llvm::zip(
             op->getOperands(),
             plan.getOperandMaps(op, map).value_or(SmallVector<AxisMap>()))) {
      if (isWhole(operandMap))
        continue;
      std::pair source(operand.getDefiningOp(), operandMap);
      std::pair result(operand, operandMap);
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
void RootSplitter::emitWithSpills(const SubtilePlan &plan,
                                  ArrayRef<RootGroup> groups) {
  SmallVector<std::pair<Value, AxisMap>> results = findSpilledSubtiles(plan);
  SubtileEmitter compute(plan);
  compute.emitDemands();
  OpBuilder builder(compute.getLoop());
  SmallVector<Value> spillBuffers;
  for (const auto &[value, map] : results) {
    spillBuffers.push_back(SpillAllocOp::create(
        builder, value.getLoc(), llvm::product_of(subtilesPerAxis)));
    SpillStoreOp::create(
        compute.getBuilder(), value.getLoc(), spillBuffers.back(),
        compute.getLoop().getInductionVar(), compute.getSubtile(value, map));
  }
  // Every warp's loads come before any warp's store.
  builder.setInsertionPoint(end);
  gpu::BarrierOp::create(builder, end->getLoc());

  for (const RootGroup &group : groups) {
    SubtileEmitter store(plan);
    for (auto [result, buffer] : llvm::zip_equal(results, spillBuffers)) {
      const auto &[value, map] = result;
      store.provide(value, map,
                    SpillLoadOp::create(store.getBuilder(), value.getLoc(),
                                        plan.getSubtileType(value, map), buffer,
                                        store.getLoop().getInductionVar()));
    }
    emitRoots(plan, store, group);
  }
}

bool RootSplitter::split() {
  chooseSubtiles();
  if (llvm::product_of(subtilesPerAxis) == 1)
    return false;
  SubtilePlan plan = makePlan();
  SmallVector<RootGroup> groups = groupRoots();
  if (groups.size() > 1 || plan.mixesElements(cheap) ||
      llvm::any_of(groups[0], [&](Operation *root) {
        return mayOverwriteInput(plan, root);
      })) {
    emitWithSpills(plan, groups);
  } else {
    SubtileEmitter emitter(plan);
    emitRoots(plan, emitter, groups[0]);
  }
  for (Operation *root : llvm::make_first_range(axesOf))
    if (!isWhole(getAxisMap(root)))
      root->erase();
  return true;
}

void splitRoots(Block &block, int64_t subtileBits) {
  Operation *begin = &block.front();
  SmallVector<Operation *> roots;
  auto finishBefore = [&](Operation *end) {
    bool isSplit =
        !roots.empty() && RootSplitter(begin, end, roots, subtileBits).split();
    roots.clear();
    begin = end;
    return isSplit;
  };
  for (Operation &op : llvm::make_early_inc_range(block)) {
    // Subtiles have other layouts than the whole, so another warp may read
    // them.
    bool mustFollowRoots = isOrderingAtomic(&op) || readsBack(&op, roots);
    if (mustFollowRoots && !roots.empty() && finishBefore(&op)) {
      OpBuilder builder(&op);
      gpu::BarrierOp::create(builder, op.getLoc());
    }
    Operation *next = op.getNextNode();
    if (isRoot(&op))
      roots.push_back(&op);
    if (isFence(&op) || !next) {
      finishBefore(isRoot(&op) ? next : &op);
      begin = next;
    }
  }
}

} // namespace tilewright::ttg
