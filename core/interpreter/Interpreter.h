// Executes Triton IR one operation at a time: the oracle for every backend.
#pragma once

#include "dialects/tt/IR/Dialect.h"
#include "runtime/Launch.h"

namespace tilewright {

namespace interpreter {
class Observer;
} // namespace interpreter

/// A program is endless once its `while` loops have made this many trips.
constexpr uint64_t kMaxWhileTrips = 20'000'000;

/// Runs the programs one after another, in increasing order of their linear
/// id. `kernel` has been through the `ttir` stage. Returns
/// the work done: about the number of elements computed.
llvm::Expected<uint64_t> interpret(tt::FuncOp kernel, const Launch &launch,
                                   interpreter::Observer *observer = nullptr);

} // namespace tilewright
