// Follows pointers back to the kernel's arguments.

#pragma once

#include "mlir/IR/Value.h"

namespace tilewright::tt {

/// The values that `value` is computed from, or that control flow passes to it.
llvm::SmallVector<mlir::Value> getSourceValues(mlir::Value value);
/// Those of them that hold pointers.
llvm::SmallVector<mlir::Value> getSourcePointers(mlir::Value value);

/// The one argument that all of `pointers` derive from, if `tt.pointer_range`
/// promises that its buffer is under 2 GiB; otherwise null.
mlir::Value findSmallBufferArgument(mlir::Value pointers);

} // namespace tilewright::tt
