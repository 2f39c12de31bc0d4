#pragma once

#include "core/compile/codegen/CodeGen.h"

namespace tilewright::amdgpu {

/// LLVM 22 puts `llvm.arithmetic.fence` of a uniform float in a scalar
/// register, and then fails if the vector unit computes that float. A fence has
/// done its work once instructions are selected, so this pass makes it a copy.
AddedPass getScalarFenceRemoval();

} // namespace tilewright::amdgpu
