#pragma once

#include "core/compile/Target.h"

namespace tilewright::amdgpu {

/// Runs `call` on HIP's current device. With `hasLog`, its last buffer is the
/// message log, which is read back even after a trap.
llvm::Error runOnDevice(llvm::StringRef codeObject, KernelCall &call,
                        const RunOptions &options, bool hasLog);

} // namespace tilewright::amdgpu
