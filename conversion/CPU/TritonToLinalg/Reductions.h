// What can be seen of a reduction.

#pragma once

#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tilewright::cpu {

/// The operation that `op` combines with, if vector code has a reduction by it.
std::optional<mlir::arith::AtomicRMWKind> getStandardCombiner(tt::ReduceOp op);

/// Whether `total` is a float value that a loop starts at 0.0, and changes only
/// by `update`, which adds to it. Such a total is never -0.0.
bool isSumFromZero(mlir::Value total, mlir::Operation *update);

} // namespace tilewright::cpu
