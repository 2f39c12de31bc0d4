// Loops for the operations on whole tiles that have no Linalg form.

#pragma once

#include "conversion/CPU/LinalgToLoops/TileTable.h"

namespace tilewright::cpu {

using Tiles = llvm::SmallVector<Tile, 2>;

/// Gives the results of a `tt.reduce`, a `tt.scan` or a `tt.histogram`. A
/// reduction to scalars gives tiles of rank zero.
Tiles lowerCollective(mlir::Operation *op, const TileTable &tiles);

} // namespace tilewright::cpu
