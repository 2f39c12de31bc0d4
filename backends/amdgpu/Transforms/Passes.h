// From Triton IR to the GPU IR of one AMD chip.

#pragma once

#include "backends/amdgpu/Chip.h"
#include "backends/amdgpu/IR/Dialect.h"
#include "backends/common/gpu/GpuStages.h"

namespace tilewright::amdgpu {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "backends/amdgpu/Transforms/Passes.h.inc"

GpuDescription describeGpu(const Chip &chip, const CompileOptions &options);

/// Makes the `ttgir` stage, as `--amdg-ttgir`, and each of its passes known by
/// name.
void registerTTGIRPasses();

} // namespace tilewright::amdgpu
