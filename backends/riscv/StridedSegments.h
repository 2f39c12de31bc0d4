// A pass over LLVM IR for the strided segment stores that LLVM 22 never forms.

#pragma once

#include "llvm/IR/Function.h"

namespace tilewright::riscv {

/// Joins four strided stores in a row into one `vssseg4`, if they write
/// neighbouring elements. That takes about half the time.
void joinStridedStores(llvm::Function &function);

} // namespace tilewright::riscv
