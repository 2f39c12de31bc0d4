#pragma once

#include "backends/amdgpu/Emulator/Hardware.h"
#include "backends/amdgpu/Emulator/Rules/BrokenRules.h"

namespace tilewright::amdgpu::emulator {

/// Checks the table of wait states along every path through `code`, whether or
/// not a wave took that path. The rules depend on no value, so this is done
/// once for a launch, and costs nothing while it runs.
void checkWaitStates(llvm::ArrayRef<Instruction *> code,
                     const Hardware &hardware, BrokenRules &broken);

} // namespace tilewright::amdgpu::emulator
