#pragma once

#include "core/execute/Profile.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace tilewright {

/// What the object of a CPU kernel says of itself: its code and scratch sizes.
llvm::Expected<std::vector<Figure>>
describeNativeObject(llvm::StringRef object, llvm::StringRef kernel);

/// Precedes the processor's name in the object's .comment section.
constexpr llvm::StringLiteral kTuningComment = "Tilewright: tuned for ";

/// The processor that an object was tuned for, or else an empty name.
llvm::StringRef readTunedProcessor(llvm::StringRef object);

} // namespace tilewright
