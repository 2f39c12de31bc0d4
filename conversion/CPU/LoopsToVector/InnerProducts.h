// Products of a few rows with a transposed matrix, as in `x @ W.T` for a few
// tokens. Both operands are contiguous along the depth, so the vectors run that
// way: each result is a vector of partial sums, which is reduced at the end.

#pragma once

#include "dialects/cpu/IR/Builder.h"

namespace tilewright::cpu {

/// Whether, at run time, `op` has too few rows to repay a transposed copy.
mlir::Value prefersInnerProducts(Builder &builder, MatmulOp op,
                                 MachineAttr machine);

/// Builds the code for `op` before it. Its factors are multiplied as `operand`.
void emitInnerProducts(MatmulOp op, MachineAttr machine, mlir::Type operand);

} // namespace tilewright::cpu
