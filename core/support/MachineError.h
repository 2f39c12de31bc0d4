#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace tilewright {

/// Says that a launch failed because of the machine, such as one that cannot be
/// reached. Another kernel would fare no better.
struct MachineError : llvm::ErrorInfo<MachineError, llvm::StringError> {
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for it.
  static inline char ID;

  explicit MachineError(const llvm::Twine &text)
      : ErrorInfo(text, llvm::inconvertibleErrorCode()) {}
};

template <typename... Args>
llvm::Error makeMachineError(const char *format, Args &&...args) {
  return llvm::make_error<MachineError>(
      llvm::formatv(format, std::forward<Args>(args)...).str());
}

} // namespace tilewright
