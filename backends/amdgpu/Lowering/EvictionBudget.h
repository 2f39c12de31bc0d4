#pragma once

#include "core/compile/codegen/CodeGen.h"

namespace tilewright::amdgpu {

/// Where registers run short in one long block, LLVM's allocator tries every
/// pair of registers for each value that it might evict, which can take over
/// half a minute. This lets it search as it likes for a while, and then has
/// long live ranges split or spilled without a search, and sets `isSpent`.
AddedPass getEvictionBudget(bool &isSpent);

} // namespace tilewright::amdgpu
