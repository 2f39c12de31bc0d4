// Loops that only add up matrix products, such as the K loop of a GEMM.
//
// Taken trip by trip, the sums would pass through scratch on each trip. So a
// copy of the loop runs first, with only its scalar code, and tests whether the
// views of each trip continue those of the trip before:
//
//   depth = 0
//   for each trip:
//     continues &= lhs == lhsOrigin + depth * lhsStride, and so for rhs
//     continues &= neither wraps, nor needs padding
//     depth += the valid depth of this trip
//
// If they do, one product covers the whole depth, and the loop makes no trip.
// Since the test is on values, it does not matter how the kernel computes its
// addresses: from offsets, with advancing pointers, or from a table of pages.

#pragma once

#include "conversion/CPU/LinalgToLoops/TileTable.h"
#include "dialects/cpu/Analysis/DemandAnalysis.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilewright::cpu {

/// Whether `loop` is of that kind. If so, this builds the code before it, and
/// defines its results in `tiles`, as buffers that hold their initial values.
bool mergeProducts(mlir::scf::ForOp loop, TileTable &tiles,
                   const DemandAnalysis &demands);

} // namespace tilewright::cpu
