#pragma once

#include "core/compile/codegen/CodeGen.h"

namespace tilewright::amdgpu {

/// LLVM 22 merges an 8- or 16-bit buffer load with its only use if that extends
/// the sign, and forgets what the load must come before. This gives each load
/// that a write follows in its block a second use, which costs no instruction.
AddedPass getNarrowLoadPinning();

} // namespace tilewright::amdgpu
