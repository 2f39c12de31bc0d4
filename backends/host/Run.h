#pragma once

#include "backends/common/cpu/Execution/NativeTarget.h"

namespace tilewright {

/// Loads a kernel's relocatable object with LLVM's JIT linker.
llvm::Expected<LoadedKernel> loadHostObject(llvm::StringRef object,
                                            llvm::StringRef name);

/// Runs `call` in a child process, so that a fault is an error and not a crash.
llvm::Expected<RunReport> runHostObject(llvm::StringRef object,
                                        KernelCall &call,
                                        const RunOptions &options);

} // namespace tilewright
