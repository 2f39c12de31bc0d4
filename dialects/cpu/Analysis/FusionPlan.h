// Decides which tiles are stored, and which are computed where they are used.

#pragma once

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/SetVector.h"

namespace tilewright::cpu {

/// Each `linalg.generic` and `linalg.reduce` of a function has one of three
/// roles, or the first two:
///
/// - A *root* becomes a loop nest. Reductions, memory accesses, and tiles that
///   some other kind of operation needs are roots.
/// - An *inlined* operation is computed inside each nest that uses it. It is
///   either cheap, or needed just once for each of its elements.
/// - A *hosted* operation is too expensive to repeat. The first nest that uses
///   it computes it, and stores it for the others as an extra result.
///
/// In `e = exp(x - m); y = e / sum(e)`, the sum and `y` are roots, `x - m` is
/// inlined, and `e` is hosted by the sum.
class FusionPlan {
public:
  explicit FusionPlan(mlir::Operation *scope);

  /// Every operation that was planned, producers first.
  llvm::ArrayRef<mlir::linalg::LinalgOp> getOperations() const { return ops; }

  bool isRoot(mlir::Operation *op) const { return roots.contains(op); }
  bool isInlined(mlir::Operation *op) const { return inlined.contains(op); }
  /// The root that hosts `op`, or null.
  mlir::Operation *getHost(mlir::Operation *op) const {
    return hosts.lookup(op);
  }

  /// Maps the loops of the nest of `root` to those of `root` itself. The nest
  /// has no loop where `root` has a single iteration.
  static mlir::AffineMap getNestMap(mlir::linalg::LinalgOp root);

private:
  /// A nest that needs a tile, and the element that each iteration needs.
  using Need = std::pair<mlir::Operation *, mlir::AffineMap>;
  using Needs = llvm::SmallSetVector<Need, 2>;

  unsigned computeCost(mlir::linalg::LinalgOp op) const;
  void plan(mlir::linalg::LinalgOp op);
  bool isCheapFor(mlir::Operation *op, const Needs &needs) const;

  llvm::SmallVector<mlir::linalg::LinalgOp> ops;
  /// Roughly the instructions it takes to recompute one element.
  llvm::DenseMap<mlir::Operation *, unsigned> costs;
  /// Where each operation is evaluated.
  llvm::DenseMap<mlir::Operation *, Needs> evaluations;
  llvm::DenseSet<mlir::Operation *> roots;
  llvm::DenseSet<mlir::Operation *> inlined;
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> hosts;
};

} // namespace tilewright::cpu
