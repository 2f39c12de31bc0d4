// Loops for Linalg operations.

#pragma once

#include "conversion/CPU/LinalgToLoops/TileTable.h"
#include "dialects/cpu/Analysis/DemandAnalysis.h"

namespace tilewright::cpu {

/// Whether the nest or the scan before `store` computes its value straight into
/// memory.
bool isWrittenByNest(StoreViewOp store);

/// Defines the operation's results in `tiles`.
void lowerGeneric(mlir::linalg::GenericOp op, TileTable &tiles,
                  const DemandAnalysis &demands);

/// The loops of the reduction `op`, but over `extents`, and on other operands.
mlir::Operation *
buildReductionNest(Builder &builder, mlir::linalg::GenericOp op,
                   const TileTable &tiles, llvm::ArrayRef<Tile> inputs,
                   const Tile &totals, mlir::ValueRange extents);

} // namespace tilewright::cpu
