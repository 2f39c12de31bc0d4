// Which allocations each buffer value may refer to. A buffer reaches its users
// through views, selects, branches and loops, so there may be several. A view
// counts as all of its allocation.

#pragma once

#include "dialects/ttg/IR/Dialect.h"

namespace tilewright::ttg {

/// The `ttg.local_alloc` operations whose bytes an operation may touch. A null
/// entry stands for all of shared memory.
struct BufferAccesses {
  llvm::SmallVector<mlir::Operation *, 2> reads;
  llvm::SmallVector<mlir::Operation *, 2> writes;
};

/// Answers for IR whose buffers do not change while it lives.
class BufferAliases {
public:
  explicit BufferAliases(mlir::Operation *root);

  /// The values that may be `allocation` or a view of it, its result included.
  llvm::ArrayRef<mlir::Value> getAliases(mlir::Operation *allocation) const {
    return aliases.at(allocation);
  }

  /// What `op` itself reads and writes, by its declared memory effects.
  BufferAccesses getAccesses(mlir::Operation *op) const;

private:
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Operation *, 2>>
      allocations;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Value>> aliases;
};

/// Reports a buffer that comes from, or goes to, a place that the analysis
/// cannot follow, such as another function.
mlir::LogicalResult verifyNoBufferEscapes(mlir::Operation *root);

} // namespace tilewright::ttg
