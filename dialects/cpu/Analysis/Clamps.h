// Indices that a kernel clamps, so that the loads of a product need no mask:
//
//   rows % m        tl.minimum(rows, m - 1)        tl.where(rows < m, rows, 0)
//
// The results of the clamped rows are never stored, so only the other rows need
// to be loaded. In those, each of these expressions is just `rows`.

#pragma once

#include "dialects/cpu/Analysis/IndexAnalysis.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tilewright::cpu {

struct Unclamped {
  /// In the nest's body: the address without its clamps.
  mlir::Value address;
  /// Before the nest: whether a clamp changes an element that is needed.
  mlir::Value differs;
};

/// Builds both for the `load` of `nest`, if its address has such clamps. Each
/// loop of `nest` is needed up to its size in `demand`, or wholly if that is
/// null.
std::optional<Unclamped> removeClamps(mlir::linalg::GenericOp nest, LoadOp load,
                                      llvm::ArrayRef<mlir::Value> demand);

} // namespace tilewright::cpu
