// What an NVIDIA target adds to the shared GPU pipeline.

#pragma once

#include "backends/common/gpu/GpuTarget.h"
#include "backends/nvptx/Chip.h"

namespace tilewright::nvptx {

GpuDescription describeChip(const Chip &chip);

/// Looks under $CUDA_HOME, or else where CUDA is usually installed.
std::optional<DeviceLibrary> findLibdevice();

mlir::LogicalResult lowerToLLVM(const Chip &chip, Compilation &compilation,
                                const GpuDescription &gpu);
mlir::LogicalResult generatePtx(const Chip &chip, Compilation &compilation);
/// PTX is this target's binary: the driver assembles it.
mlir::LogicalResult finishPtx(Compilation &compilation);

} // namespace tilewright::nvptx
