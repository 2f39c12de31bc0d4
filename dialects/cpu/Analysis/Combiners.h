// What the combining function of a reduction does.

#pragma once

#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tilewright::cpu {

/// The operation that `op` combines with, if vector code has a reduction by it.
std::optional<mlir::arith::AtomicRMWKind> getStandardCombiner(tt::ReduceOp op);

/// For a reduction of values and indices that picks the extreme value with the
/// least index, as `tl.argmax` does: the reduction that gives that value.
std::optional<mlir::arith::AtomicRMWKind> getExtremumCombiner(tt::ReduceOp op);

} // namespace tilewright::cpu
