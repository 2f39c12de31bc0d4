// Walks the kernel with the accesses that some warp may still have in flight.
// An operation that conflicts with one of them gets a barrier, which ends them
// all. A loop is walked until that set stops growing.

#include "dialects/tt/IR/Walk.h"
#include "dialects/ttg/Analysis/Allocation.h"
#include "dialects/ttg/Analysis/AsyncGroups.h"
#include "dialects/ttg/Analysis/PendingAccesses.h"
#include "dialects/ttg/Transforms/Passes.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_INSERTBARRIERS
#include "dialects/ttg/Transforms/Passes.h.inc"

namespace {
struct InFlight {
  PendingAccesses global;
  /// The owners of the shared memory that is being read, or written: each an
  /// allocation, an operation with scratch memory, or null for all of it.
  llvm::SmallSetVector<Operation *, 4> reads = {};
  llvm::SmallSetVector<Operation *, 4> writes = {};

  size_t size() const { return reads.size() + writes.size() + global.size(); }

  void merge(const InFlight &other) {
    reads.insert_range(other.reads);
    writes.insert_range(other.writes);
    global.merge(other.global);
  }

  void passBarrier(bool sharedOnly) {
    reads.clear();
    writes.clear();
    global.passBarrier(sharedOnly);
  }
};

class BarrierInserter {
public:
  explicit BarrierInserter(ModuleOp module) : aliases(module) {}

  void run(tt::FuncOp kernel);

private:
  void visitRegion(Region &region, InFlight &inFlight);
  void visitLoop(Operation *loop, InFlight &inFlight);
  void visitGlobalAccess(Operation *op, InFlight &inFlight);
  void visitSharedAccess(Operation *op, InFlight &inFlight) const;
  bool readsPendingWrite(Operation *loop, const InFlight &inFlight) const;

  BufferAliases aliases;
  AccessOrder order;
  InPlaceBarriers inPlaceBarriers;
};
} // namespace

static bool shareBytes(Operation *owner, Operation *other) {
  if (!owner || !other)
    return true;
  std::optional<SharedRange> range = getSharedRange(owner);
  std::optional<SharedRange> otherRange = getSharedRange(other);
  return !range || !otherRange || range->overlaps(*otherRange);
}

static bool overlapsAny(ArrayRef<Operation *> owners,
                        const llvm::SmallSetVector<Operation *, 4> &inFlight) {
  return llvm::any_of(owners, [&](Operation *owner) {
    return llvm::any_of(inFlight, std::bind_front(shareBytes, owner));
  });
}

static void insertBarrier(Operation *op, InFlight &inFlight, bool sharedOnly) {
  OpBuilder builder(op);
  auto barrier = gpu::BarrierOp::create(builder, op->getLoc());
  if (sharedOnly)
    barrier->setAttr(kSharedOnlyAttr, builder.getUnitAttr());
  inFlight.passBarrier(sharedOnly);
}

/// Whether `op` is an atomic with that ordering, and so has a barrier of its
/// own: before it to release, and after it to acquire.
static bool hasOrdering(Operation *op, tt::MemSemantic ordering) {
  auto atomic = dyn_cast<tt::AtomicOpInterface>(op);
  return atomic && (atomic.getSem() == ordering ||
                    atomic.getSem() == tt::MemSemantic::ACQUIRE_RELEASE);
}

static bool overtakesAccess(Operation *op, const InFlight &inFlight) {
  return accessesGlobalMemory(op) &&
         !hasOrdering(op, tt::MemSemantic::RELEASE) &&
         inFlight.global.needsBarrierBefore(op);
}

void BarrierInserter::visitGlobalAccess(Operation *op, InFlight &inFlight) {
  if (overtakesAccess(op, inFlight))
    insertBarrier(op, inFlight, /*sharedOnly=*/false);
  if (hasOrdering(op, tt::MemSemantic::RELEASE))
    inFlight.passBarrier(/*sharedOnly=*/false);
  inFlight.global.findInPlaceBarriers(op, inPlaceBarriers);
  inFlight.global.add(op);
  if (hasOrdering(op, tt::MemSemantic::ACQUIRE))
    inFlight.passBarrier(/*sharedOnly=*/false);
}

/// Whether `op` may load from global memory, but touches no other memory and
/// does no lengthy work.
static bool onlyLoads(Operation *op) {
  return !tt::anyOp(op, [](Operation *inner) {
    bool isHarmless =
        (onlyReads(inner) &&
         llvm::none_of(inner->getOperandTypes(), llvm::IsaPred<MemDescType>)) ||
        isa<scf::IfOp>(inner) || isMemoryEffectFree(inner);
    return !isHarmless || getSharedRange(inner) ||
           isa<tt::DotOpInterface, tt::ReduceOp>(inner);
  });
}

/// Issuing a prefetch can stall a warp for long. With the barrier before it,
/// the other warps need not wait for that.
static void insertBarrierBeforePrefetch(Operation *read, InFlight &inFlight) {
  Operation *first = read;
  while (first->getPrevNode() && onlyLoads(first->getPrevNode()))
    first = first->getPrevNode();
  insertBarrier(first, inFlight, /*sharedOnly=*/true);
}

void BarrierInserter::visitSharedAccess(Operation *op,
                                        InFlight &inFlight) const {
  auto [reads, writes] = aliases.getAccesses(op);
  bool hasScratch = !isa<LocalAllocOp>(op) && getSharedRange(op);
  SmallVector<Operation *, 2> written = writes;
  if (hasScratch)
    written.push_back(op);

  if (overlapsAny(written, inFlight.reads) ||
      overlapsAny(written, inFlight.writes))
    insertBarrier(op, inFlight, /*sharedOnly=*/true);
  if (overlapsAny(reads, inFlight.writes))
    insertBarrierBeforePrefetch(op, inFlight);
  if (!written.empty())
    inFlight.global.receiveOperands(op);

  // Scratch memory is written, and read after a barrier of its own.
  if (hasScratch) {
    inFlight.passBarrier(/*sharedOnly=*/true);
    inFlight.reads.insert(op);
  }
  // What follows an asynchronous access is ordered by its wait.
  if (!isAsynchronous(op)) {
    inFlight.reads.insert_range(reads);
    inFlight.writes.insert_range(writes);
  }
}

/// Whether `loop` starts by reading a buffer that is still being written.
bool BarrierInserter::readsPendingWrite(Operation *loop,
                                        const InFlight &inFlight) const {
  for (Operation &op : loop->getRegion(0).getOps()) {
    auto [reads, writes] = aliases.getAccesses(&op);
    if (overlapsAny(reads, inFlight.writes))
      return true;
    if (!writes.empty() || (reads.empty() && !onlyLoads(&op)))
      break;
  }
  return false;
}

void BarrierInserter::visitLoop(Operation *loop, InFlight &inFlight) {
  // One barrier before the loop does for all of its iterations.
  auto overtakes = [&](Operation *op) { return overtakesAccess(op, inFlight); };
  if (tt::anyOp(loop, overtakes))
    insertBarrier(loop, inFlight, /*sharedOnly=*/false);
  if (readsPendingWrite(loop, inFlight))
    insertBarrierBeforePrefetch(loop, inFlight);

  InFlight atStart = inFlight;
  size_t before = 0;
  do {
    before = atStart.size();
    InFlight inside = atStart;
    for (Region &region : loop->getRegions()) {
      visitRegion(region, inside);
      inFlight.merge(inside);
    }
    inside.global.repeatLoop(loop);
    atStart.merge(inside);
  } while (atStart.size() != before);
}

void BarrierInserter::visitRegion(Region &region, InFlight &inFlight) {
  for (Operation &op : region.getOps()) {
    if (isa<gpu::BarrierOp>(op)) {
      inFlight.passBarrier(op.hasAttr(kSharedOnlyAttr));
    } else if (auto wait = dyn_cast<AsyncWaitOp>(op)) {
      if (getPendingGroups(wait) == 0)
        inFlight.global.receiveCopies();
      inFlight.passBarrier(/*sharedOnly=*/true);
    } else if (isa<LoopLikeOpInterface>(op)) {
      visitLoop(&op, inFlight);
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      InFlight otherwise = inFlight;
      visitRegion(branch.getThenRegion(), inFlight);
      visitRegion(branch.getElseRegion(), otherwise);
      inFlight.merge(otherwise);
    } else {
      if (accessesGlobalMemory(&op))
        visitGlobalAccess(&op, inFlight);
      visitSharedAccess(&op, inFlight);
    }
  }
}

/// A launch with distinct buffers pays only for the comparisons.
static void
insertBarrierIfEqual(Operation *op,
                     llvm::ArrayRef<std::pair<Value, Value>> pairs) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto getAddress = [&](Value pointer) -> Value {
    return tt::PtrToIntOp::create(builder, builder.getI64Type(), pointer);
  };
  Value anyEqual;
  for (auto [first, second] : pairs) {
    Value address = getAddress(first);
    Value isEqual = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                          address, getAddress(second));
    anyEqual =
        anyEqual ? arith::OrIOp::create(builder, anyEqual, isEqual) : isEqual;
  }
  auto branch = scf::IfOp::create(builder, anyEqual, /*withElseRegion=*/false);
  builder.setInsertionPoint(branch.thenYield());
  gpu::BarrierOp::create(builder);
}

void BarrierInserter::run(tt::FuncOp kernel) {
  InFlight inFlight{PendingAccesses(order)};
  visitRegion(kernel.getBody(), inFlight);
  for (const auto &[op, arguments] : inPlaceBarriers.takeVector())
    insertBarrierIfEqual(op, arguments.getArrayRef());
}

namespace {
struct InsertBarriersPass : impl::InsertBarriersBase<InsertBarriersPass> {
  void runOnOperation() override {
    BarrierInserter inserter(getOperation());
    for (tt::FuncOp kernel : getOperation().getOps<tt::FuncOp>())
      inserter.run(kernel);
  }
};
} // namespace

} // namespace tilewright::ttg
