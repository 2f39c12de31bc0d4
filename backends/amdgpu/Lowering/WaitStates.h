#pragma once

#include "backends/amdgpu/Chip.h"
#include "core/compile/codegen/CodeGen.h"

namespace tilewright::amdgpu {

/// Some pairs of dependent instructions must be a number of wait states apart,
/// and the hardware does not check that. LLVM 22 pads most of them. This pass
/// runs afterwards, and pads those that it misses:
///
/// - a wide buffer store with a scalar offset, whose data is overwritten;
/// - two different MFMAs on one accumulator;
/// - a result that needs 20 wait states, as LLVM looks back over only 19;
/// - a pair with a branch between, as LLVM measures only one of the paths;
/// - a pair of which one is inline assembly.
AddedPass getWaitStateCompletion(const Chip &chip);

} // namespace tilewright::amdgpu
