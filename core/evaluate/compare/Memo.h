#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <mutex>
#include <optional>

namespace tilewright {

/// The result of work that is done once, by the first thread that needs it.
template <typename T>
class Memo {
public:
  llvm::Expected<const T &> get(llvm::function_ref<llvm::Expected<T>()> make) {
    std::call_once(isDone, [&] {
      if (llvm::Error error = make().moveInto(value))
        failure = toString(std::move(error));
    });
    if (failure)
      return llvm::createStringError(*failure);
    return value;
  }

  /// An error is kept as its message, since every caller reports it.
  std::optional<std::string> failure;

private:
  std::once_flag isDone;
  T value;
};

} // namespace tilewright
