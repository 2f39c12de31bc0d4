// Matrix products, from tensors to memory.

#pragma once

#include "conversion/CPU/LinalgToLoops/TileTable.h"
#include "dialects/cpu/Analysis/DemandAnalysis.h"

namespace tilewright::cpu {

/// Defines the operation's result in `tiles`.
void lowerMatmul(mlir::linalg::LinalgOp op, TileTable &tiles,
                 const DemandAnalysis &demands);

} // namespace tilewright::cpu
