#pragma once

#include "backends/amdgpu/Chip.h"
#include "core/compile/Stage.h"

namespace tilewright::amdgpu {

/// From TTIR to a code object: ttgir, llir, asm and hsaco.
Stages getCompileStages(const Chip &chip);

} // namespace tilewright::amdgpu
