// Chooses a QEMU that can run a kernel.

#pragma once

#include "backends/riscv/Requirements.h"

#include <vector>

namespace tilewright::riscv {

/// The command that runs a kernel's runner, up to the runner's path. It is an
/// error if no QEMU here has the kernel's instructions, or if the kernel needs
/// longer vectors than `vlen`.
llvm::Expected<std::vector<std::string>>
getQemuCommand(const Requirements &needs, unsigned vlen);

} // namespace tilewright::riscv
