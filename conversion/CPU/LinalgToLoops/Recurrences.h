// Loops that carry tiles from trip to trip, and compute only elementwise.
//
// Each column of such a loop is independent of the others. So one nest can take
// a vector of columns through several trips, with its carried values in
// registers. That reorders the accesses of different columns, so a dry run
// first tests that nothing which the loop writes is accessed twice. If that
// holds, the loop itself makes no trip.

#pragma once

#include "conversion/CPU/LinalgToLoops/TileTable.h"
#include "dialects/cpu/Analysis/DemandAnalysis.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilewright::cpu {

/// Whether `loop` is of that kind. If so, this builds the code before it, and
/// defines its tensor results in `tiles`, as buffers with their initial values.
bool interchangeRecurrence(mlir::scf::ForOp loop, TileTable &tiles,
                           const DemandAnalysis &demands);

} // namespace tilewright::cpu
