// Turns the runtime's failures into LLVM's errors.
#pragma once

#include "core/support/Error.h"
#include "runtime/Launch.h"

namespace tilewright {

inline llvm::Error toError(const MaybeFailure &failure) {
  if (!failure)
    return llvm::Error::success();
  if (failure->file.empty())
    return llvm::createStringError(failure->text);
  return makeErrorAt({failure->file, static_cast<unsigned>(failure->line),
                      static_cast<unsigned>(failure->column)},
                     "{0}", failure->text);
}

template <typename Value>
llvm::Expected<Value> toExpected(OrFailure<Value> result) {
  if (const auto *failure = std::get_if<LaunchFailure>(&result))
    return toError(*failure);
  return std::get<Value>(std::move(result));
}

} // namespace tilewright
