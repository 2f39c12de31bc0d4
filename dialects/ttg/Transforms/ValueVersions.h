// In a pipelined loop several iterations are under way at once, so each value
// of the body has several *versions*, one for each iteration.

#pragma once

#include "dialects/ttg/Transforms/Schedule.h"

namespace tilewright::ttg {

/// A value of the loop's body, and the number of an iteration.
using Version = std::pair<mlir::Value, int>;

/// What the iteration before yields for `version`, if that is a carried value
/// and its iteration is not 0.
std::optional<Version> getYieldedVersion(mlir::scf::ForOp loop,
                                         Version version);

/// Follows carried values back to where they were computed, but no further than
/// iteration 0.
Version findSource(mlir::scf::ForOp loop, Version version);

/// The operands of `op`, and the values that its regions use from outside.
llvm::SetVector<mlir::Value> getInputs(mlir::Operation *op);

/// The versions that are computed before step 0 and used in it or later, where
/// the last stage of step 0 works on iteration 0. Reports an error if an
/// operation would need a version before it is computed.
llvm::FailureOr<llvm::SmallVector<Version>>
findLiveVersions(const Schedule &schedule);

} // namespace tilewright::ttg
