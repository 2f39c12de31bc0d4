// What every vendor needs to know to give a dot its matrix instruction.

#pragma once

#include "dialects/tt/IR/Dialect.h"

namespace tilewright::ttg {

/// The dot whose result, row for row, becomes operand A of `dot`.
mlir::Operation *findFeedingDot(mlir::Operation *dot);

/// A `tt.dot` or `tt.dot_scaled`.
struct DotSite {
  mlir::Operation *dot;
  /// Whether it has as many rows as a *chain*, in which the result of one dot
  /// is operand A of the next.
  bool isChained;
};

/// The dots under `root`, in program order.
llvm::SmallVector<DotSite> collectDots(mlir::Operation *root);

/// The warps along each dimension of a dot's result, for an instruction of
/// `rows` by `columns`. Each reads as little as it can, but in a chain they
/// split only rows, so that a result is the next operand in the same lanes.
llvm::SmallVector<int32_t> spreadWarps(mlir::Operation *dot, unsigned rows,
                                       unsigned columns, bool isChained);

struct DotTypes {
  mlir::Type a;
  mlir::Type b;
  mlir::Type sum;
};

/// The types in which `dot` can be done with nothing lost, narrowest first.
llvm::SmallVector<DotTypes> getExactDotTypes(tt::DotOp dot);

/// Whether `dot` may drop all but 10 bits of its operands' mantissas.
bool allowsTF32(tt::DotOp dot);

} // namespace tilewright::ttg
