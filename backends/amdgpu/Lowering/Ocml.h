// OCML, the math library among ROCm's device libraries.

#pragma once

#include "backends/amdgpu/Chip.h"
#include "backends/common/gpu/DeviceLibrary.h"

namespace tilewright::amdgpu {

/// Looks under $ROCM_PATH, or else /opt/rocm and the system's libraries.
DeviceLibrary findOcml(const Chip &chip);

} // namespace tilewright::amdgpu
