#pragma once

#include "core/support/MachineError.h"

#include <mutex>
#include <optional>

namespace tilewright {

/// Remembers a `MachineError`, so that later launches fail without trying.
class MachineWatch {
public:
  llvm::Error check() const {
    std::scoped_lock lock(mutex);
    return failure ? makeMachineError("{0}", *failure) : llvm::Error::success();
  }

  /// `launch` returns an `llvm::Expected`.
  template <typename Function>
  auto run(Function launch) -> decltype(launch()) {
    if (llvm::Error error = check())
      return error;
    auto result = launch();
    if (!result.template errorIsA<MachineError>())
      return result;
    std::scoped_lock lock(mutex);
    failure = toString(result.takeError());
    return makeMachineError("{0}", *failure);
  }

private:
  mutable std::mutex mutex;
  std::optional<std::string> failure;
};

} // namespace tilewright
