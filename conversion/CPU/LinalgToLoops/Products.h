// Matrix products, from tensors to memory.

#pragma once

#include "conversion/CPU/LinalgToLoops/TileTable.h"
#include "dialects/cpu/Analysis/DemandAnalysis.h"

namespace tilewright::cpu {

/// The operands of a product. Whichever way the right one lies in memory, its
/// last two dimensions are the depth and the columns.
struct Factors {
  /// From the tiles of the operands of `op`.
  Factors(mlir::linalg::LinalgOp op, Tile lhs, const Tile &rhs);

  /// How many products count. Those of two padding zeros add nothing.
  mlir::Value findDepth(Builder &builder) const;
  /// Whether a `cpu.matmul` can read both in place, for the results below
  /// `extents` and the products below `depth`.
  mlir::Value areUsable(Builder &builder, mlir::ValueRange extents,
                        mlir::Value depth) const;

  Tile lhs;
  Tile rhs;
};

/// The part of `result` that matters.
Values getDemandedExtents(Builder &builder, const DemandAnalysis &demands,
                          mlir::Value result);

/// The tile with which a product starts, as contiguous rows in scratch.
Tile prepareInit(Builder &builder, const Tile &init);

/// `out = init + lhs x rhs`, below `extents`. The factors must be usable.
void multiply(Builder &builder, const Factors &factors, const Tile &init,
              const Tile &out, mlir::ValueRange extents, mlir::Value depth);

/// Defines the operation's result in `tiles`.
void lowerMatmul(mlir::linalg::LinalgOp op, TileTable &tiles,
                 const DemandAnalysis &demands);

} // namespace tilewright::cpu
