// Conversions between floats in software, as branch-free `arith` and `math`
// code on scalars, vectors or tensors. `type` is f16, bf16 or one of the four
// 8-bit types, and its values are held as integers of the same width.

#pragma once

#include "dialects/tt/Transforms/InlineMath/Expr.h"

namespace tilewright::inlinemath {

/// The f32 that `bits` stands for. It needs f32 denormals to be kept.
Expr decodeFloat(const Expr &bits, mlir::FloatType type);

/// Rounds an f32 or f64 to nearest even or towards zero, and returns the bits.
/// The 8-bit formats saturate, even for infinity. From f64, `type` may also be
/// f32.
Expr encodeFloat(const Expr &x, mlir::FloatType type, bool towardsZero);

} // namespace tilewright::inlinemath
