// Loops for the reductions and the histograms that have no Linalg form.

#pragma once

#include "conversion/CPU/LinalgToLoops/TileTable.h"

namespace tilewright::cpu {

/// Gives the results of a `tt.reduce` or a `tt.histogram`. A
/// reduction to scalars gives tiles of rank zero.
Tiles lowerCollective(mlir::Operation *op, const TileTable &tiles);

} // namespace tilewright::cpu
