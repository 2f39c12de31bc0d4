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
///   either cheap, or needed just once for each of its elements. To make that
///   so, a nest may have to be *unrolled* along a short loop.
/// - A *hosted* operation is too expensive to repeat. The first nest that uses
///   it computes it, and stores it for the others as an extra result.
///
/// In `e = exp(x - m); y = e / sum(e)`, the sum and `y` are roots, `x - m` is
/// inlined, and `e` is hosted by the sum.
class FusionPlan {
public:
  /// With `inlinesLoads`, a load need not be a root.
  explicit FusionPlan(mlir::Operation *scope, bool inlinesLoads = false);

  /// Every operation that was planned, producers first.
  llvm::ArrayRef<mlir::linalg::LinalgOp> getOperations() const { return ops; }

  bool isRoot(mlir::Operation *op) const { return roots.contains(op); }
  bool isInlined(mlir::Operation *op) const { return inlined.contains(op); }
  /// The root that hosts `op`, or null.
  mlir::Operation *getHost(mlir::Operation *op) const {
    return hosts.lookup(op);
  }

  /// The loop of the nest of `root` that must be unrolled, if any.
  std::optional<unsigned> getUnrolledLoop(mlir::Operation *root) const;

  /// Maps the loops of the nest of `root` to those of `root` itself. The nest
  /// has no loop where `root` has a single iteration.
  static mlir::AffineMap getNestMap(mlir::linalg::LinalgOp root);

  /// Maps the loops of a nest to those of `op`, given the element of its result
  /// that each iteration needs.
  static mlir::AffineMap getLoopMap(mlir::Operation *op,
                                    mlir::AffineMap elementMap);

private:
  /// A nest that needs a tile, and the element that each iteration needs.
  using Need = std::pair<mlir::Operation *, mlir::AffineMap>;
  using Needs = llvm::SmallSetVector<Need, 2>;

  bool mustBeRoot(mlir::linalg::LinalgOp op) const;
  unsigned computeCost(mlir::linalg::LinalgOp op) const;
  void plan(mlir::linalg::LinalgOp op);
  bool isCheapFor(mlir::Operation *op, const Needs &needs) const;
  bool tryToComputeOnce(mlir::Operation *op, const Needs &needs);
  std::optional<unsigned> findShortLoop(mlir::linalg::LinalgOp root) const;

  bool inlinesLoads;
  unsigned maxFields;
  llvm::SmallVector<mlir::linalg::LinalgOp> ops;
  /// Roughly the instructions it takes to recompute one element.
  llvm::DenseMap<mlir::Operation *, unsigned> costs;
  /// Where each operation is evaluated, with maps to its loops.
  llvm::DenseMap<mlir::Operation *, Needs> evaluations;
  llvm::DenseSet<mlir::Operation *> roots;
  llvm::DenseSet<mlir::Operation *> inlined;
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> hosts;
  llvm::DenseSet<mlir::Operation *> unrolled;
};

} // namespace tilewright::cpu
