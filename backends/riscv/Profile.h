#pragma once

#include "core/compile/Target.h"
#include "core/execute/Profile.h"

namespace tilewright {

/// Runs `call` under QEMU on one thread, and counts what the kernel executes.
llvm::Expected<Profile> profileRiscvObject(llvm::StringRef object,
                                           KernelCall &call,
                                           RunOptions options);

} // namespace tilewright
