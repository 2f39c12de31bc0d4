#pragma once

#include "backends/amdgpu/Chip.h"
#include "backends/amdgpu/Emulator/Emulator.h"
#include "core/compile/Target.h"

namespace tilewright::amdgpu {

/// What executes the chip's code, as reports name it.
std::string describeDevice(const Chip &chip);

/// Runs a code object in the emulator, and passes on what the kernel prints.
llvm::Expected<EmulatorStatistics> emulateCodeObject(const Chip &chip,
                                                     llvm::StringRef codeObject,
                                                     KernelCall &call,
                                                     const RunOptions &options);

/// Runs it on a real GPU if there is one for it, and otherwise in the emulator.
llvm::Expected<RunReport> runCodeObject(const Chip &chip,
                                        llvm::StringRef codeObject,
                                        KernelCall &call,
                                        const RunOptions &options);

} // namespace tilewright::amdgpu
