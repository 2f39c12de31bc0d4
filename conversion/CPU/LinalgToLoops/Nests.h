// Loops for Linalg operations.

#pragma once

#include "conversion/CPU/LinalgToLoops/TileTable.h"
#include "dialects/cpu/Analysis/DemandAnalysis.h"

namespace tilewright::cpu {

/// The nest that computes the value of `store` straight into memory, if any.
mlir::linalg::GenericOp getStoringNest(StoreViewOp store);

/// Each defines the operation's results in `tiles`.
void lowerGeneric(mlir::linalg::GenericOp op, TileTable &tiles,
                  const DemandAnalysis &demands);
void lowerMatmul(mlir::linalg::LinalgOp op, TileTable &tiles,
                 const DemandAnalysis &demands);

} // namespace tilewright::cpu
