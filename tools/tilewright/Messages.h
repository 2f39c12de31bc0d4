// Everything that the tool says about a failure goes to standard error as
// "file:line:col: error: text", followed by the source line.
#pragma once

#include "core/support/Error.h"

#include "llvm/Support/LogicalResult.h"

namespace mlir {
class Diagnostic;
} // namespace mlir

namespace tilewright {

enum ExitStatus : uint8_t {
  Success = 0,
  /// A bad kernel, bad data or a wrong result.
  Failure = 1,
  BadUsage = 2,
};

void printWarning(llvm::Error warning);

/// Ends the tool, and removes the output files that are unfinished.
[[noreturn]] void exitTool(ExitStatus status);

/// Prints `error` and ends the tool.
[[noreturn]] void fail(llvm::Error error, ExitStatus status = Failure);

template <typename... Args>
[[noreturn]] void failUsage(const char *format, Args &&...args) {
  fail(makeError(format, std::forward<Args>(args)...), BadUsage);
}

/// No command can go on after an error, so these end the tool at the first.
void orExit(llvm::Error error, ExitStatus status = Failure);

template <typename T>
T orExit(llvm::Expected<T> result, ExitStatus status = Failure) {
  orExit(result.takeError(), status);
  return std::forward<T>(*result);
}

/// For a failure that has printed its diagnostic.
template <typename T>
T orExit(llvm::FailureOr<T> result) {
  if (failed(result))
    exitTool(Failure);
  return std::move(*result);
}

/// Says why the tool is about to be silent for a while.
void announceWholeCheck(llvm::StringRef subject);

/// Prints a diagnostic with its notes and its chain of calls.
void printDiagnostic(const mlir::Diagnostic &diagnostic);

} // namespace tilewright
