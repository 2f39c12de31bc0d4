// Arithmetic on the bounds of an `scf.for` that cannot overflow.
//
// A loop makes one trip for each of lower, lower + step, ... that is below
// upper, as if the sums were exact. After `tt-make-steps-positive`, the step of
// every loop that makes a trip is positive.

#pragma once

#include "dialects/tt/IR/Dialect.h"

namespace tilewright::tt {

/// Makes `loop` count its trips, unsigned and in at least 32 bits, from zero in
/// steps of one. The body computes the old counter from the new.
void normalizeLoop(mlir::RewriterBase &rewriter, mlir::scf::ForOp loop);

/// Normalizes `loop` unless `count` times its step is known to be a valid step.
void makeRoomForSteps(mlir::scf::ForOp loop, unsigned count);

} // namespace tilewright::tt
