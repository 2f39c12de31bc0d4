// The values that an integer, or the elements of a tile of integers, can take.

#pragma once

#include "mlir/IR/Value.h"
#include "llvm/IR/ConstantRange.h"

namespace tilewright::cpu {

/// A range that holds `value` on every run, as tight as possible when read as
/// signed or as unsigned. Known low bits count: whatever `x` is, `x * 64` is at
/// least 63 below the largest integer. Looks only a few definitions deep.
llvm::ConstantRange getValueRange(mlir::Value value, bool isSigned);

/// How many of the lowest bits of `value` are zero on every run.
unsigned countLowZeros(mlir::Value value);

struct NarrowType {
  unsigned bits;
  bool isSigned;
};

/// The narrowest integer type of whole bytes whose extension can give `value`.
NarrowType getNarrowestType(mlir::Value value);

} // namespace tilewright::cpu
