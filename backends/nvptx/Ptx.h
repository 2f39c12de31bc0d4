// What a launch needs to know of a kernel, all of which is in its PTX.

#pragma once

#include "runtime/KernelImage.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace tilewright::nvptx {

/// Makes the module's shared memory dynamic, since a static array is limited to
/// 48 KiB, and states its size and the message sites in comments.
void stateLaunchNeeds(llvm::Module &module);

struct PtxKernel {
  /// All but its loader, its architecture and its code.
  KernelImage image;
  size_t instructions = 0;
};

/// The text must have one kernel, which states its number of lanes.
llvm::Expected<PtxKernel> describePtx(llvm::StringRef text);

} // namespace tilewright::nvptx
