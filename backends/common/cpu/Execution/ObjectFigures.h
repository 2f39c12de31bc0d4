#pragma once

#include "core/execute/Profile.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace tilewright {

/// What the object of a CPU kernel says of itself: its code and scratch sizes.
llvm::Expected<std::vector<Figure>>
describeNativeObject(llvm::StringRef object, llvm::StringRef kernel);

} // namespace tilewright
