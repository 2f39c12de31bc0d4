// What an AMD target adds to the shared GPU pipeline.

#pragma once

#include "backends/amdgpu/Chip.h"
#include "backends/common/gpu/GpuTarget.h"

namespace tilewright::amdgpu {

ttg::ComputeUnit getComputeUnit(const Chip &chip);

llvm::Expected<GpuDescription> describeChip(const Chip &chip,
                                            const CompileOptions &options);

mlir::LogicalResult lowerToLLVM(const Chip &chip, Compilation &compilation,
                                const GpuDescription &gpu);
mlir::LogicalResult generateCode(const Chip &chip, Compilation &compilation);
mlir::LogicalResult linkCodeObject(const Chip &chip, Compilation &compilation);

} // namespace tilewright::amdgpu
