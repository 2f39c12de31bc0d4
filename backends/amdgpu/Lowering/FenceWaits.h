#pragma once

#include "core/compile/codegen/CodeGen.h"

namespace tilewright::amdgpu {

/// A fence becomes "soft" waits, which LLVM deletes where it believes that
/// nothing is in flight. LLVM 22 is wrong about that in two places: it does not
/// count a `buffer_wbl2`, and it decides before it has seen what comes round a
/// loop. This pass turns the soft waits in those places into ordinary ones.
AddedPass getFenceWaitPinning();

} // namespace tilewright::amdgpu
