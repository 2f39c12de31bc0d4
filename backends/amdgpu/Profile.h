#pragma once

#include "backends/amdgpu/Chip.h"
#include "core/compile/Target.h"
#include "core/execute/Profile.h"

namespace tilewright::amdgpu {

/// Runs a code object in the emulator, with the timing model.
llvm::Expected<Profile> profileCodeObject(const Chip &chip,
                                          llvm::StringRef codeObject,
                                          KernelCall &call,
                                          const RunOptions &options);

} // namespace tilewright::amdgpu
