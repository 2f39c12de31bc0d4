// Searches of an operation and all that is nested in it.
#pragma once

#include "mlir/IR/Operation.h"

namespace tilewright::tt {

/// Whether `test` holds for `root` or an operation in it.
inline bool anyOp(mlir::Operation *root,
                  llvm::function_ref<bool(mlir::Operation *)> test) {
  auto visit = [&](mlir::Operation *op) {
    return test(op) ? mlir::WalkResult::interrupt()
                    : mlir::WalkResult::advance();
  };
  return root->walk(visit).wasInterrupted();
}

template <typename... Ops>
bool containsOp(mlir::Operation *root) {
  return anyOp(root, llvm::IsaPred<Ops...>);
}

/// In post-order, for a caller that changes the IR as it goes through them.
template <typename Op>
llvm::SmallVector<Op> collectOps(mlir::Operation *root) {
  llvm::SmallVector<Op> found;
  root->walk([&](Op op) { found.push_back(op); });
  return found;
}

/// The results of `op`, and then the arguments of its blocks.
inline llvm::SmallVector<mlir::Value> getDefinedValues(mlir::Operation *op) {
  llvm::SmallVector<mlir::Value> values(op->getResults());
  for (mlir::Region &region : op->getRegions())
    for (mlir::Block &block : region)
      llvm::append_range(values, block.getArguments());
  return values;
}

} // namespace tilewright::tt
