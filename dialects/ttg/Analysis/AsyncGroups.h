// Counts groups of asynchronous copies. Groups finish in order, so a wait that
// leaves N groups pending covers each group that N others have followed.

#pragma once

#include "dialects/ttg/IR/Dialect.h"

namespace tilewright::ttg {

/// Whether the accesses of `op` go on after it, until a wait.
bool isAsynchronous(mlir::Operation *op);

/// The most groups that `wait` can leave pending and still cover those that it
/// names; nothing if it names none. Fails if a token may not be a group's.
llvm::FailureOr<std::optional<unsigned>> countLaterGroups(AsyncWaitOp wait);

/// How many groups `wait` leaves pending, whether it says so or not.
unsigned getPendingGroups(AsyncWaitOp wait);

/// The first wait after `copy` that covers it on every path, or null.
AsyncWaitOp findCoveringWait(mlir::Operation *copy);

} // namespace tilewright::ttg
