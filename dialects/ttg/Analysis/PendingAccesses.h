// The accesses to global memory that some thread may not have finished, at one
// point of a kernel.

#pragma once

#include "dialects/ttg/Analysis/AccessOrder.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace tilewright::ttg {

/// The operations that need a barrier before them if two arguments are equal.
using InPlaceBarriers = llvm::MapVector<
    mlir::Operation *,
    llvm::SmallSetVector<std::pair<mlir::Value, mlir::Value>, 2>>;

class PendingAccesses {
public:
  explicit PendingAccesses(AccessOrder &order) : order(&order) {}

  size_t size() const { return underWay.size() + arrived.size(); }
  void add(mlir::Operation *access) { underWay.insert({access, nullptr}); }
  void merge(const PendingAccesses &other);

  /// Whether `access` must wait for one that another thread makes.
  bool needsBarrierBefore(mlir::Operation *access) const;
  /// Adds the barriers that `access` needs when the kernel works in place.
  void findInPlaceBarriers(mlir::Operation *access,
                           InPlaceBarriers &barriers) const;

  /// Notes that `loop` starts another trip.
  void repeatLoop(mlir::Operation *loop);

  /// Notes that each thread writes the operands of `op` to shared memory, and
  /// so has finished the loads that they come from.
  void receiveOperands(mlir::Operation *op);
  /// Notes that each thread has waited for all of its asynchronous copies.
  void receiveCopies();

  /// A barrier for shared memory ends only the loads that have arrived.
  void passBarrier(bool sharedOnly);

private:
  /// An access, and the outermost loop that has begun another trip since.
  using Entry = std::pair<mlir::Operation *, mlir::Operation *>;
  using Entries = llvm::SmallSetVector<Entry, 4>;

  void receive(llvm::function_ref<bool(const Entry &)> hasArrived);

  AccessOrder *order;
  Entries underWay;
  Entries arrived;
};

} // namespace tilewright::ttg
