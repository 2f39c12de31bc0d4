#pragma once

#include "backends/common/cpu/Execution/LaunchImage.h"

namespace tilewright {

/// Reads a runner's log: prints what the kernel printed, and returns how the
/// launch ended. Faults and failed assertions become errors.
llvm::Error replayRunnerLog(const MemoryFile &log, const LaunchImage &image,
                            const Printer &print);

} // namespace tilewright
