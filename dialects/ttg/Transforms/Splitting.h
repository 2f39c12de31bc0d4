// The ways in which `ttg-split-tiles` computes a tile as subtiles. Each leaves
// the computation of the whole tile behind, for dead code elimination.

#pragma once

#include "dialects/tt/IR/Dialect.h"

namespace tilewright::ttg {

/// Splits the *roots* of a block, with all that leads to them. Those are its
/// stores, its assertions, and the atomics whose results are unused.
void splitRoots(mlir::Block &block, int64_t subtileBits);

/// Splits a reduction along its own axis, and combines the partial results.
void splitReduction(tt::ReduceOp reduce, int64_t subtileBits);

/// Splits a dot along K until its two operands take `operandBits`. It becomes a
/// loop that computes each subtile of them again, or with `slices`, several
/// dots that take their subtiles from the whole operands in registers.
void splitDot(mlir::Operation *dot, int64_t operandBits, bool slices);

} // namespace tilewright::ttg
