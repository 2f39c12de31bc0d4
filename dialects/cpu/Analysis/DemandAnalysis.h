// Which part of each tile can affect the kernel's results.

#pragma once

#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Dominance.h"

namespace tilewright::cpu {

/// Carries the valid sizes of stores back to the operations that feed them,
/// through loops too. If `c = a x b` is only stored with sizes `[m, n]`, then
/// only `[m, n]` of `c`, `[m, all]` of `a` and `[all, n]` of `b` matter, and
/// the rest need not be computed.
class DemandAnalysis {
public:
  /// A size for each dimension, or null where all of it matters. Each size is
  /// defined before the tile is.
  using Demand = llvm::SmallVector<mlir::Value, 4>;

  explicit DemandAnalysis(mlir::Operation *scope);

  Demand getDemand(mlir::Value tile) const;

  /// The iterations of each loop of `nest` that matter.
  Demand getLoopDemand(mlir::linalg::LinalgOp nest) const;

  /// The elements that `scan` has to go through.
  Demand getScanDemand(tt::ScanOp scan) const;

private:
  void visit(mlir::Operation *op);
  void visitNest(mlir::linalg::LinalgOp nest);
  void require(mlir::Value tile, Demand demand);
  void forward(mlir::Value from, mlir::Value to);

  mlir::DominanceInfo dominance;
  /// A tile that is missing has no known use yet.
  llvm::DenseMap<mlir::Value, Demand> demands;
  bool changed = false;
};

} // namespace tilewright::cpu
