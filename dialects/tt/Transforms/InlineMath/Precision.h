// Tools for working at and beyond the precision of a float.

#pragma once

#include "dialects/tt/Transforms/InlineMath/Expr.h"

#include <limits>

namespace tilewright::inlinemath {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// A real constant, to twice the precision of a double.
struct WideConstant {
  double high;
  double low;
};

// NOLINTBEGIN(modernize-use-std-numbers)
inline constexpr WideConstant kLn2 = {0.6931471805599453,
                                      2.3190468138462996e-17};
inline constexpr WideConstant kLn10 = {2.302585092994046,
                                       -2.1707562233822494e-16};
inline constexpr WideConstant kLog2E = {1.4426950408889634,
                                        2.0355273740931033e-17};
inline constexpr WideConstant kLog10E = {0.4342944819032518,
                                         1.098319650216765e-17};
inline constexpr WideConstant kLog10Of2 = {0.3010299956639812,
                                           -2.8037281277851704e-18};
inline constexpr WideConstant kHalfPi = {1.5707963267948966,
                                         6.123233995736766e-17};
// NOLINTEND(modernize-use-std-numbers)

/// The unrounded sum of a float and a much smaller one.
struct Wide {
  Expr high;
  Expr low;
};

/// `constant` as two values of the type of `model`.
Wide splitLike(const Expr &model, WideConstant constant);

Wide exactSum(const Expr &a, const Expr &b);
Wide exactProduct(const Expr &a, const Expr &b);
Wide operator+(const Wide &a, const Wide &b);
Wide operator*(const Wide &a, const Wide &b);
Wide operator*(const Wide &a, const Expr &b);

/// An integer, as a float and as an integer of the float's width.
struct Integral {
  Expr real;
  Expr integer;
};

/// The integer nearest to `x`, whose magnitude must be below 2^22 for f32 and
/// 2^51 for f64. It needs no conversion instruction.
Integral roundSmall(const Expr &x);

/// The same for a * b, which is not rounded first.
Integral roundSmallProduct(const Expr &a, const Expr &b);

/// 2^exponent, which must be a normal number.
Expr powerOfTwo(const Expr &exponent);

/// x * 2^exponent, rounded once, for `x` near 1 and exponents up to about twice
/// the normal range.
Expr scaleByPowerOfTwo(const Expr &x, const Expr &exponent);

/// x = significand * 2^exponent.
struct Normalized {
  Expr significand;
  Expr exponent;
};

/// Splits a positive finite `x`, denormal or not, so that the significand lies
/// in [lowest, 2 * lowest).
Normalized normalize(const Expr &x, double lowest);

/// `x`, negated where `source` has its sign bit set.
Expr flipSignBy(const Expr &x, const Expr &source);

Expr isFiniteNonzero(const Expr &x);

} // namespace tilewright::inlinemath
