#pragma once

#include "dialects/tt/IR/Dialect.h"

#include "llvm/ADT/BitVector.h"

namespace tilewright::capi {

/// The arguments that `kernel` may write through. Any use of a pointer counts,
/// but for loading from it and making other pointers of it.
llvm::BitVector findWrittenArguments(tt::FuncOp kernel);

} // namespace tilewright::capi
