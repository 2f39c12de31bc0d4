#pragma once

#include "core/frontend/python/Ast.h"
#include "core/frontend/tensor/Promotion.h"
#include "core/frontend/tensor/TensorBuilder.h"

namespace tilewright::frontend {

/// An arithmetic, bitwise or comparison operator, with promotion.
Tensor applyBinary(TensorBuilder &builder, python::Operator op,
                   const Operand &left, const Operand &right);

Tensor applyUnary(TensorBuilder &builder, python::Operator op, Tensor operand);

/// Applies an operation to two operands of one type, which its result has too.
template <typename Op>
Tensor combine(TensorBuilder &builder, const OperandPair &operands) {
  return builder.emitLike<Op>(operands.left, operands.right);
}

} // namespace tilewright::frontend
