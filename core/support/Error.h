// Failures outside the compiler proper: bad files, bad data and failed
// launches. Mistakes in a kernel are MLIR diagnostics instead.
#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

#include <string>

namespace mlir {
class Location;
} // namespace mlir

namespace tilewright {

/// An error whose message is an `llvm::formatv` string.
template <typename... Args>
llvm::Error makeError(const char *format, Args &&...args) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Args>(args)...).str());
}

/// A place in a file. Lines and columns start at 1; 0 means unknown.
struct SourcePosition {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
};

/// The position that `location` blames; the innermost one in a chain of calls.
SourcePosition getSourcePosition(mlir::Location location);

/// An error about a place in a file. Tools print it with the source line.
class SourceError : public llvm::ErrorInfo<SourceError, llvm::StringError> {
public:
  static char ID; // NOLINT(readability-identifier-naming): LLVM looks for it.

  SourceError(SourcePosition position, const llvm::Twine &text)
      : ErrorInfo(text, llvm::inconvertibleErrorCode()),
        position(std::move(position)) {}

  const SourcePosition &getPosition() const { return position; }

  void log(llvm::raw_ostream &os) const override;

private:
  SourcePosition position;
};

template <typename... Args>
llvm::Error makeErrorAt(SourcePosition position, const char *format,
                        Args &&...args) {
  return llvm::make_error<SourceError>(
      std::move(position),
      llvm::formatv(format, std::forward<Args>(args)...).str());
}

} // namespace tilewright
