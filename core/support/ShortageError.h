#pragma once

#include "dialects/tt/IR/Shortage.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace tilewright {

/// Says that a kernel is too large for its target, outside a compilation.
class ShortageError : public llvm::ErrorInfo<ShortageError, llvm::StringError> {
public:
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for it.
  static inline char ID;

  ShortageError(Shortage shortage, const llvm::Twine &text)
      : ErrorInfo(text, llvm::inconvertibleErrorCode()), shortage(shortage) {}

  const Shortage &getShortage() const { return shortage; }

private:
  Shortage shortage;
};

template <typename... Args>
llvm::Error makeShortageError(Shortage shortage, const char *format,
                              Args &&...args) {
  return llvm::make_error<ShortageError>(
      shortage, llvm::formatv(format, std::forward<Args>(args)...).str());
}

} // namespace tilewright
