// Loops for Linalg operations.

#pragma once

#include "conversion/CPU/LinalgToLoops/TileTable.h"
#include "dialects/cpu/Analysis/DemandAnalysis.h"

namespace tilewright::cpu {

/// Whether the nest before `store` computes its value straight into memory.
bool isWrittenByNest(StoreViewOp store);

/// Defines the operation's results in `tiles`.
void lowerGeneric(mlir::linalg::GenericOp op, TileTable &tiles,
                  const DemandAnalysis &demands);

} // namespace tilewright::cpu
