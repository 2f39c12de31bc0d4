#pragma once

#include "dialects/tt/Transforms/InlineMath/Expr.h"

#include <initializer_list>

namespace tilewright::inlinemath {

/// Coefficients of the powers of (x - center), lowest first.
struct Polynomial {
  double center = 0;
  std::initializer_list<double> forF32 = {};
  std::initializer_list<double> forF64 = {};

  /// Horner's rule, with the coefficients for the type of `x`.
  Expr operator()(const Expr &x) const {
    llvm::ArrayRef<double> terms = x.getWidth() == 32 ? forF32 : forF64;
    Expr offset = center == 0 ? x : x - center;
    // Not fused: an fma of two constants would hold one in a vector register.
    Expr sum = (offset * terms.back()) + terms[terms.size() - 2];
    for (double term : llvm::reverse(terms.drop_back(2)))
      sum = fma(sum, offset, term);
    return sum;
  }
};

} // namespace tilewright::inlinemath
