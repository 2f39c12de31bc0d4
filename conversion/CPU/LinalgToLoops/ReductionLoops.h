// Loops that only reduce a long row, one tile in each trip.
//
// A dry run tests whether the views of each trip continue those of the trip
// before. If they do, one nest reduces the whole row, and the loop makes no
// trip. The partial results then stay in registers, and a vector may be longer
// than a tile. What the masks of all the trips leave out comes at the end.

#pragma once

#include "conversion/CPU/LinalgToLoops/TileTable.h"
#include "dialects/cpu/Analysis/DemandAnalysis.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilewright::cpu {

/// Whether `loop` is of that kind. If so, this builds the code before it, and
/// defines its tensor results in `tiles`, as buffers with their initial values.
bool mergeReductions(mlir::scf::ForOp loop, TileTable &tiles,
                     const DemandAnalysis &demands);

} // namespace tilewright::cpu
