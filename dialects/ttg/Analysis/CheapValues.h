// Finds the tensors that are better recomputed than kept or moved: indices,
// masks, pointers and broadcasts. Such a tensor can be had in any layout, and
// any part of it, without touching memory.

#pragma once

#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseSet.h"

namespace tilewright::ttg {

/// Whether `op` has no effects and treats each element by itself.
bool isPureElementwise(mlir::Operation *op);

class CheapValues {
public:
  /// With `reloadsIndices`, a short load of indices counts as cheap too. It may
  /// then be repeated, but only in its own place.
  explicit CheapValues(mlir::Operation *root, bool reloadsIndices = false);

  /// Ranges, splats, constants and broadcasts are cheap. So is what elementwise
  /// operations and views make of cheap values, and an index or pointer that a
  /// loop advances by such values for its own use.
  bool contains(mlir::Value value) const { return cheap.contains(value); }

private:
  bool isCheap(mlir::Operation *op) const;
  void mark(mlir::Value value, bool isCheap);
  void visit(mlir::Operation *op);

  bool reloadsIndices;
  llvm::DenseSet<mlir::Value> cheap;
};

} // namespace tilewright::ttg
