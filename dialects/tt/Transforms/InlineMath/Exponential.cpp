// Exponentials write x as n ln(2) + r, and scale a polynomial in r by 2^n.

#include "dialects/tt/Transforms/InlineMath/Constants.h"
#include "dialects/tt/Transforms/InlineMath/Expansions.h"

#include <bit>
#include <cmath>

namespace tilewright::inlinemath {
namespace {

/// exp(x) = 2^exponent * (1 + fraction).
struct ReducedExp {
  Expr exponent;
  Expr fraction;
};

/// `x` must be bounded. `correction`, unless a plain 0, is added to it.
ReducedExp reduceExp(const Expr &x, const Expr &correction = 0) {
  Integral n = roundSmall(x * kLog2E.high);
  Wide minusLn2 = splitLike(x, {-kLn2.high, -kLn2.low});
  Expr r = fma(n.real, minusLn2.high, x);
  r = correction.isLiteral() ? fma(n.real, minusLn2.low, r)
                             : r + fma(n.real, minusLn2.low, correction);
  Expr tail = kExp(r);
  return {n.integer, fma(r * r, tail, r)};
}

/// Beyond this magnitude, 2^x is certain to be 0 or infinite.
double getExponentLimit(const Expr &x) {
  return x.getBias() + x.getMantissaBits() + 4;
}

Expr clampMagnitude(const Expr &x, double limit) {
  return atMost(atLeast(x, -limit), limit);
}

Expr clampExpArgument(const Expr &x) {
  return clampMagnitude(x, getExponentLimit(x) * kLn2.high);
}

/// exp(x) / 2, which is finite for slightly larger x than exp(x) is.
Expr buildHalfExp(const Expr &x) {
  ReducedExp reduced = reduceExp(clampExpArgument(x));
  Expr significand = reduced.fraction + 1;
  return scaleByPowerOfTwo(significand, reduced.exponent - 1);
}

/// Beyond this magnitude, exp(-|x|) vanishes beside 1.
double getSaturationPoint(const Expr &x) {
  return (x.getMantissaBits() + 3) * kLn2.high;
}

} // namespace

// Sixteen vector instructions, three live values and three constant vectors.
//
// It computes exp(x/2) and squares it: then 2^n is always a normal number, and
// the last product overflows or turns denormal by itself.
Expr buildFastExp(const Expr &x) {
  if (x.getWidth() != 32)
    return buildExp(x);

  // Adding the shifter rounds to a whole number of its ulps, and its last byte
  // is the exponent bias, so the sum's last byte is the exponent field of 2^n.
  // One of the coefficients serves, which saves a vector register.
  auto shifter = static_cast<float>(kFastExp.forF32.begin()[2]);
  assert((std::bit_cast<uint32_t>(shifter) & 0xff) == 127);
  double ulp = std::nextafter(shifter, 1.0F) - shifter;

  // The upper bound applies to n alone, so a NaN or a large x reaches the
  // result through r.
  Expr bounded = atLeast(x, -105);
  Expr shifted = fma(min(bounded, 90), kLog2E.high / 2 * ulp, shifter);
  Expr ulps = shifted - shifter;
  Wide step = splitLike(x, {-2 * kLn2.high / ulp, -2 * kLn2.low / ulp});
  Expr r = fma(ulps, step.low, fma(ulps, step.high, bounded));
  Expr scale = asFloat(asBits(shifted) << 23);
  Expr root = fma(kFastExp(r) * r, scale, scale);
  return root * root;
}

Expr buildExp(const Expr &x) { return buildExpOfWide({x, 0}); }

Expr buildExpOfWide(const Wide &x) {
  Expr bounded = clampExpArgument(x.high);
  Expr low = x.low.isLiteral() ? x.low : select(bounded == x.high, x.low, 0);
  ReducedExp reduced = reduceExp(bounded, low);
  return scaleByPowerOfTwo(reduced.fraction + 1, reduced.exponent);
}

Expr buildExp2(const Expr &x) {
  int mantissaBits = x.getMantissaBits();
  double limit = getExponentLimit(x);
  // The sum's low bits hold n plus twice the bias, to be shared between two
  // normal factors. As in buildFastExp, only n needs the upper bound.
  double shifter = std::ldexp(1.5, mantissaBits) + (2 * x.getBias());
  Expr bounded = atLeast(x, -limit);
  Expr shifted = min(bounded, limit) + shifter;
  Expr r = bounded - (shifted - shifter);
  Expr fraction = kExp2(r) * r;
  Expr exponents = asBits(shifted);
  Expr half = exponents >> 1;
  Expr rest = exponents - half;
  Expr scale = asFloat(half << mantissaBits);
  Expr partly = fma(fraction, scale, scale);
  return partly * asFloat(rest << mantissaBits);
}

Expr buildExp10(const Expr &x) {
  return buildExpOfWide(splitLike(x, kLn10) * x);
}

Expr buildExpm1(const Expr &x) {
  double overflow = (x.getBias() + 1.25) * kLn2.high;
  ReducedExp reduced =
      reduceExp(atMost(atLeast(x, -getSaturationPoint(x)), overflow));
  // Halved, since 2^n may overflow where the result does not.
  Expr scale = powerOfTwo(reduced.exponent - 1);
  Expr scaled = fma(scale, reduced.fraction, scale - 0.5) * 2;
  return select(reduced.exponent == 0, copysign(reduced.fraction, x), scaled);
}

Expr buildSinh(const Expr &x) {
  Expr magnitude = abs(x);
  Expr half = buildHalfExp(magnitude);
  Expr far = half - (0.25 / half);
  Expr square = x * x;
  Expr near = fma(kSinh(square) * square, magnitude, magnitude);
  return copysign(select(magnitude < 1, near, far), x);
}

Expr buildCosh(const Expr &x) {
  Expr half = buildHalfExp(abs(x));
  return half + (0.25 / half);
}

Expr buildTanh(const Expr &x) {
  ReducedExp reduced = reduceExp(atMost(abs(x) * 2, getSaturationPoint(x)));
  Expr scale = powerOfTwo(reduced.exponent);
  Expr expm1 = fma(scale, reduced.fraction, scale - 1);
  return copysign(expm1 / (expm1 + 2), x);
}

} // namespace tilewright::inlinemath
