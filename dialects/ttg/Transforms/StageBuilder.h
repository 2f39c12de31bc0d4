// An early stage computes the addresses of later iterations for itself, because
// that is cheaper than carrying each address from stage to stage. So it gets
// clones of those operations, and of the carried values that they depend on.

#pragma once

#include "dialects/ttg/Transforms/Schedule.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/MapVector.h"

namespace tilewright::ttg {

/// The part of a loop's body that some values depend on.
struct BodySlice {
  llvm::DenseSet<mlir::Operation *> operations;
  llvm::SetVector<mlir::BlockArgument> carried;

  void add(mlir::scf::ForOp loop, mlir::ValueRange values);
  /// Adds what takes the carried values from one iteration to the next.
  void addUpdates(mlir::scf::ForOp loop);
};

/// Whether loads and light arithmetic are enough to compute `values`, and
/// arithmetic alone to update the carried values that they depend on.
bool canComputeEarly(mlir::scf::ForOp loop, mlir::ValueRange values);

/// Builds operations in one stage of a schedule, at first at the body's start.
class StageBuilder : private mlir::OpBuilder::Listener, public mlir::OpBuilder {
public:
  StageBuilder(Schedule &schedule, Placement placement)
      : OpBuilder(schedule.getLoop().getRegion(), this), schedule(schedule),
        placement(placement) {}

  /// Clones what `values` depend on, but for what is already in `clones`.
  void cloneSlice(mlir::ValueRange values, mlir::IRMapping &clones);

  /// Clones the updates of all the carried values that those slices needed.
  /// They are never in a branch, so that later passes see which addresses are
  /// affine.
  void cloneUpdates();

private:
  void notifyOperationInserted(mlir::Operation *op, InsertPoint) override {
    schedule.place(op, placement);
  }

  Schedule &schedule;
  Placement placement;
  llvm::MapVector<mlir::BlockArgument, mlir::BlockArgument> carriedClones;
};

} // namespace tilewright::ttg
