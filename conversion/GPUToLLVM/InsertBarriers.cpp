// Walks the kernel with the accesses that some warp may still have in flight.
// An operation that conflicts with one of them gets a barrier, which ends them
// all. A loop is walked until that set stops growing.

#include "conversion/GPUToLLVM/Passes.h"
#include "conversion/GPUToLLVM/PendingAccesses.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/ttg/IR/Layouts.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tilewright::simt {

#define GEN_PASS_DEF_INSERTBARRIERS
#include "conversion/GPUToLLVM/Passes.h.inc"

using mlir::Operation;

namespace {
struct InFlight {
  PendingAccesses global;
  InPlaceBarriers *inPlaceBarriers;
  /// The operations whose shared memory is being read, or written.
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
    if (sharedOnly)
      global.passSharedBarrier();
    else
      global.passFullBarrier();
  }
};
} // namespace

static bool overlapsAny(llvm::ArrayRef<Operation *> owners, Operation *owner) {
  auto getRange = [](Operation *op) {
    return op ? getSharedRange(op) : std::nullopt;
  };
  std::optional<SharedRange> range = getRange(owner);
  return llvm::any_of(owners, [&](Operation *other) {
    std::optional<SharedRange> otherRange = getRange(other);
    return !range || !otherRange || range->overlaps(*otherRange);
  });
}

static void insertBarrier(Operation *op, InFlight &inFlight, bool sharedOnly) {
  mlir::OpBuilder builder(op);
  auto barrier = mlir::gpu::BarrierOp::create(builder, op->getLoc());
  if (sharedOnly)
    barrier->setAttr(kSharedOnlyAttr, builder.getUnitAttr());
  inFlight.passBarrier(sharedOnly);
}

/// Whether `op` is an atomic with that ordering, and so has a barrier of its
/// own: before it to release, and after it to acquire.
static bool hasOrdering(Operation *op, tt::MemSemantic ordering) {
  auto atomic = mlir::dyn_cast<tt::AtomicOpInterface>(op);
  return atomic && (atomic.getSem() == ordering ||
                    atomic.getSem() == tt::MemSemantic::ACQUIRE_RELEASE);
}

static bool overtakesAccess(Operation *op, const InFlight &inFlight) {
  return mlir::isa<tt::AccessOpInterface>(op) &&
         !hasOrdering(op, tt::MemSemantic::RELEASE) &&
         inFlight.global.needsBarrierBefore(op);
}

static void visitGlobalAccess(Operation *op, InFlight &inFlight) {
  if (overtakesAccess(op, inFlight))
    insertBarrier(op, inFlight, /*sharedOnly=*/false);
  if (hasOrdering(op, tt::MemSemantic::RELEASE))
    inFlight.passBarrier(/*sharedOnly=*/false);
  inFlight.global.findInPlaceBarriers(op, *inFlight.inPlaceBarriers);
  inFlight.global.add(op);
  if (hasOrdering(op, tt::MemSemantic::ACQUIRE))
    inFlight.passBarrier(/*sharedOnly=*/false);
}

static void orderWrite(Operation *op, Operation *owner, InFlight &inFlight) {
  if (overlapsAny(inFlight.reads.getArrayRef(), owner) ||
      overlapsAny(inFlight.writes.getArrayRef(), owner))
    insertBarrier(op, inFlight, /*sharedOnly=*/true);
}

static void visitSharedWrite(Operation *op, Operation *owner,
                             InFlight &inFlight) {
  orderWrite(op, owner, inFlight);
  inFlight.writes.insert(owner);
  inFlight.global.receiveOperands(op);
}

/// Whether `op` may load from global memory, but touches no other.
static bool onlyLoads(Operation *op) {
  auto isOther = [](Operation *inner) {
    bool isHarmless = mlir::isa<tt::LoadOp, mlir::scf::IfOp>(inner) ||
                      mlir::isMemoryEffectFree(inner);
    return isHarmless && !getSharedRange(inner) &&
                   !mlir::isa<tt::DotOpInterface, tt::ReduceOp>(inner)
               ? mlir::WalkResult::advance()
               : mlir::WalkResult::interrupt();
  };
  return !op->walk(isOther).wasInterrupted();
}

/// Issuing a prefetch can stall a warp for long. With the barrier before it,
/// the other warps need not wait for that.
static void insertBarrierBeforePrefetch(Operation *read, InFlight &inFlight) {
  Operation *first = read;
  while (first->getPrevNode() && onlyLoads(first->getPrevNode()))
    first = first->getPrevNode();
  insertBarrier(first, inFlight, /*sharedOnly=*/true);
}

static void visitSharedAccess(Operation *op, InFlight &inFlight) {
  if (auto load = mlir::dyn_cast<ttg::LocalLoadOp>(op)) {
    Operation *buffer = ttg::getAllocation(load.getSrc());
    if (overlapsAny(inFlight.writes.getArrayRef(), buffer))
      insertBarrierBeforePrefetch(op, inFlight);
    inFlight.reads.insert(buffer);
  } else if (auto store = mlir::dyn_cast<ttg::LocalStoreOp>(op)) {
    visitSharedWrite(op, ttg::getAllocation(store.getDst()), inFlight);
  } else if (auto copy = mlir::dyn_cast<ttg::AsyncCopyOp>(op)) {
    // What follows a copy is ordered by its wait.
    orderWrite(op, ttg::getAllocation(copy.getDst()), inFlight);
  } else if (auto buffer = mlir::dyn_cast<ttg::LocalAllocOp>(op)) {
    if (buffer.getSrc())
      visitSharedWrite(op, op, inFlight);
  } else if (getSharedRange(op)) {
    // Scratch memory is written, and read after a barrier of its own.
    visitSharedWrite(op, op, inFlight);
    inFlight.passBarrier(/*sharedOnly=*/true);
    inFlight.reads.insert(op);
  }
}

static void visitRegion(mlir::Region &region, InFlight &inFlight);

/// Whether `loop` starts by reading a buffer that is still being written.
static bool readsPendingWrite(Operation *loop, const InFlight &inFlight) {
  for (Operation &op : loop->getRegion(0).getOps()) {
    auto load = mlir::dyn_cast<ttg::LocalLoadOp>(op);
    if (load && overlapsAny(inFlight.writes.getArrayRef(),
                            ttg::getAllocation(load.getSrc())))
      return true;
    if (!load && !onlyLoads(&op))
      break;
  }
  return false;
}

static void visitLoop(Operation *loop, InFlight &inFlight) {
  // One barrier before the loop does for all of its iterations.
  mlir::WalkResult walk = loop->walk([&](Operation *op) {
    return overtakesAccess(op, inFlight) ? mlir::WalkResult::interrupt()
                                         : mlir::WalkResult::advance();
  });
  if (walk.wasInterrupted())
    insertBarrier(loop, inFlight, /*sharedOnly=*/false);
  if (readsPendingWrite(loop, inFlight))
    insertBarrierBeforePrefetch(loop, inFlight);

  InFlight atStart = inFlight;
  size_t before = 0;
  do {
    before = atStart.size();
    InFlight inside = atStart;
    for (mlir::Region &region : loop->getRegions()) {
      visitRegion(region, inside);
      inFlight.merge(inside);
    }
    inside.global.repeatLoop(loop);
    atStart.merge(inside);
  } while (atStart.size() != before);
}

static void visitRegion(mlir::Region &region, InFlight &inFlight) {
  for (Operation &op : region.getOps()) {
    if (mlir::isa<mlir::gpu::BarrierOp>(op)) {
      inFlight.passBarrier(op.hasAttr(kSharedOnlyAttr));
    } else if (auto wait = mlir::dyn_cast<ttg::AsyncWaitOp>(op)) {
      if (wait.getPending() == 0)
        inFlight.global.receiveCopies();
      inFlight.passBarrier(/*sharedOnly=*/true);
    } else if (mlir::isa<mlir::LoopLikeOpInterface>(op)) {
      visitLoop(&op, inFlight);
    } else if (auto branch = mlir::dyn_cast<mlir::scf::IfOp>(op)) {
      InFlight otherwise = inFlight;
      visitRegion(branch.getThenRegion(), inFlight);
      visitRegion(branch.getElseRegion(), otherwise);
      inFlight.merge(otherwise);
    } else {
      if (mlir::isa<tt::AccessOpInterface>(&op))
        visitGlobalAccess(&op, inFlight);
      visitSharedAccess(&op, inFlight);
    }
  }
}

/// A launch with distinct buffers pays only for the comparisons.
static void insertBarrierIfEqual(
    Operation *op, llvm::ArrayRef<std::pair<mlir::Value, mlir::Value>> pairs) {
  namespace arith = mlir::arith;
  mlir::ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto getAddress = [&](mlir::Value pointer) -> mlir::Value {
    return tt::PtrToIntOp::create(builder, builder.getI64Type(), pointer);
  };
  mlir::Value anyEqual;
  for (auto [first, second] : pairs) {
    mlir::Value address = getAddress(first);
    mlir::Value isEqual = arith::CmpIOp::create(
        builder, arith::CmpIPredicate::eq, address, getAddress(second));
    anyEqual =
        anyEqual ? arith::OrIOp::create(builder, anyEqual, isEqual) : isEqual;
  }
  auto branch =
      mlir::scf::IfOp::create(builder, anyEqual, /*withElseRegion=*/false);
  builder.setInsertionPoint(branch.thenYield());
  mlir::gpu::BarrierOp::create(builder);
}

namespace {
struct InsertBarriersPass : impl::InsertBarriersBase<InsertBarriersPass> {
  void runOnOperation() override {
    for (tt::FuncOp kernel : getOperation().getOps<tt::FuncOp>()) {
      ttg::AccessOrder order;
      InPlaceBarriers inPlaceBarriers;
      InFlight inFlight{PendingAccesses(order), &inPlaceBarriers};
      visitRegion(kernel.getBody(), inFlight);
      for (const auto &[op, arguments] : inPlaceBarriers)
        insertBarrierIfEqual(op, arguments.getArrayRef());
    }
  }
};
} // namespace

} // namespace tilewright::simt
