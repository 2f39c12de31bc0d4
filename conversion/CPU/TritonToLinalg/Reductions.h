// Reductions that have a better form than a plain `linalg.reduce`.

#pragma once

#include "dialects/cpu/IR/Builder.h"
#include "dialects/tt/IR/Dialect.h"

namespace tilewright::cpu {

/// Whether `op` combines so few elements that the lanes should run across its
/// results instead.
bool isShortReduction(tt::ReduceOp op);

/// Replaces `op` by elementwise operations on the slices of its operands, which
/// fuse like any others.
void convertShortReduction(Builder &builder, tt::ReduceOp op);

/// Whether `total` is a float value that a loop starts at 0.0, and changes only
/// by `update`, which adds to it. Such a total is never -0.0.
bool isSumFromZero(mlir::Value total, mlir::Operation *update);

} // namespace tilewright::cpu
