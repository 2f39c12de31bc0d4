#pragma once

#include "core/execute/launchfile/LaunchFile.h"

namespace tilewright {

/// Writes `launch` to `path`, naming the same source and data from there.
llvm::Error writeLaunchFile(const LaunchFile &launch, llvm::StringRef path);

} // namespace tilewright
