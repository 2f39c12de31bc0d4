// Running PTX, on this machine's GPU or by a bundle on another's.

#pragma once

#include "backends/nvptx/Chip.h"
#include "core/compile/Target.h"
#include "core/execute/Profile.h"

namespace tilewright::nvptx {

llvm::Error addPtxToBundle(const Chip &chip, llvm::StringRef ptx,
                           const KernelCall &call, Bundle &bundle);

llvm::Expected<RunReport> runPtx(const Chip &chip, llvm::StringRef ptx,
                                 KernelCall &call, const RunOptions &options);

/// Without a GPU, gives what the text alone can tell.
llvm::Expected<Profile> profilePtx(const Chip &chip, llvm::StringRef ptx,
                                   KernelCall &call, const RunOptions &options);

} // namespace tilewright::nvptx
