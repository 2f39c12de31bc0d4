#pragma once

#include "core/compile/Target.h"

namespace tilewright {

class MemoryFile;

/// Where QEMU writes the log that `items` select, as for its -d option.
struct QemuLogging {
  llvm::StringRef items;
  const MemoryFile &file;
};

/// Links a kernel's relocatable object with the runner and runs `call`:
/// directly on a RISC-V machine with vectors, and elsewhere, or for a log,
/// under QEMU.
llvm::Expected<RunReport>
runRiscvObject(llvm::StringRef object, KernelCall &call,
               const RunOptions &options,
               std::optional<QemuLogging> logging = {});

} // namespace tilewright
