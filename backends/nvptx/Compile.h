#pragma once

#include "backends/common/gpu/DeviceLibrary.h"
#include "backends/common/gpu/GpuStages.h"
#include "backends/nvptx/Chip.h"

namespace tilewright::nvptx {

GpuDescription describeGpu(const Chip &chip);

/// Looks under $CUDA_HOME, or else where CUDA is usually installed.
std::optional<DeviceLibrary> findLibdevice();

/// From TTIR to PTX: ttgir, llir and ptx.
Stages getCompileStages(const Chip &chip);

} // namespace tilewright::nvptx
