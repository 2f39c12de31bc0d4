// What the GPU passes ask of an operation. Interfaces.td describes each.

#pragma once

#include "dialects/tt/IR/Dialect.h"

namespace tilewright::ttg {

/// In bytes. With less than `best`, the operation works in rounds.
struct ScratchNeed {
  static ScratchNeed exactly(unsigned bytes) { return {bytes, bytes, bytes}; }

  unsigned best = 0;
  /// Costs only a few more barriers.
  unsigned good = 0;
  unsigned least = 0;
};

template <typename Op>
// NOLINTNEXTLINE(*-crtp-constructor-accessibility): mlir::Op derives from it.
class AnyOperandLayout : public mlir::OpTrait::TraitBase<Op, AnyOperandLayout> {
};

/// The shape of the first tensor among the results of `op`, or else among its
/// operands.
llvm::ArrayRef<int64_t> getFirstTensorShape(mlir::Operation *op);

/// The shape that the layout of `op` describes.
llvm::ArrayRef<int64_t> getLayoutShape(mlir::Operation *op);

/// The default layout rule, in both directions: `layout` if the operand has the
/// shape of its operation's layout, and otherwise null.
mlir::Attribute shareLayout(mlir::OpOperand &use, mlir::Attribute layout);

} // namespace tilewright::ttg

#include "dialects/ttg/IR/OpInterfaces.h.inc"
