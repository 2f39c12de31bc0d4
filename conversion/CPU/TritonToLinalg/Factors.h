// The operands of a matrix product.

#pragma once

#include "dialects/cpu/IR/Builder.h"

namespace tilewright::cpu {

/// `sum + lhs x rhs`, as a Linalg product. If an operand was only extended or,
/// on the right, transposed for this, the product reads the original instead.
mlir::Value buildProduct(Builder &builder, mlir::Value lhs, mlir::Value rhs,
                         mlir::Value sum);

} // namespace tilewright::cpu
