#pragma once

#include "core/compile/codegen/CodeGen.h"

namespace tilewright::amdgpu {

/// LLVM 22 selects `s_lshlN_add_u32` even for values that differ between lanes.
/// It usually moves them to the vector unit afterwards, but for a few in a row
/// it reads the first lane instead. This pass moves them all, before that.
AddedPass getDivergentShiftRepair();

} // namespace tilewright::amdgpu
