// Powers and roots.

#include "dialects/tt/Transforms/InlineMath/Constants.h"
#include "dialects/tt/Transforms/InlineMath/Expansions.h"

#include <cmath>
#include <numbers>

namespace tilewright::inlinemath {
namespace {

/// Gives the logarithms of 0, infinity and NaN, which `regular` lacks.
Expr extendLogToLimits(const Expr &base, const Expr &regular) {
  Expr result = select(base < kInfinity, regular, toFloat(base, 64));
  return select(base == 0, -kInfinity, result);
}

/// y log2(base) needs 32 bits, so it is computed in f64.
Expr powerOfPositiveF32(const Expr &base, const Expr &y) {
  Normalized parts = normalize(base, std::numbers::sqrt2 / 2);
  Expr f = toFloat(parts.significand - 1, 64);
  Expr series = kLog2ForPow(f);
  Expr log = fma(series, f, toFloat(parts.exponent, 64));
  Expr product = extendLogToLimits(base, log);
  product = atMost(atLeast(product * toFloat(y, 64), -160), 160);

  Integral n = roundSmall(product);
  Expr r = toFloat((product - n.real) * kLn2.high, 32);
  Expr tail = kExp(r);
  Expr significand = fma(r * r, tail, r) + 1;
  return scaleByPowerOfTwo(significand, resizeSigned(n.integer, 32));
}

Expr powerOfPositiveF64(const Expr &base, const Expr &y) {
  Wide log = buildWideLog(base);
  log.high = extendLogToLimits(base, log.high);
  return buildExpOfWide(log * y);
}

/// sqrt(x^2 + y^2) = length / scale, where nothing overflows or underflows.
struct ScaledLength {
  Expr length;
  Expr scale;
};

ScaledLength measureLength(const Expr &x, const Expr &y) {
  double threshold = std::ldexp(1.0, x.getBias() * 4 / 10);
  double factor = std::ldexp(1.0, x.getBias() * 7 / 10);
  Expr width = abs(x);
  Expr larger = max(width, abs(y));
  Expr scale = select(larger > threshold, 1 / factor, x.like(1));
  scale = select(larger < 1 / threshold, factor, scale);
  Expr a = x * scale;
  Expr b = y * scale;
  Expr length = sqrt(fma(a, a, b * b));
  return {select(larger == kInfinity, kInfinity, length), scale};
}

} // namespace

Expr buildPow(const Expr &x, const Expr &y) {
  Expr base = abs(x);
  Expr result = x.getWidth() == 32 ? powerOfPositiveF32(base, y)
                                   : powerOfPositiveF64(base, y);
  Expr isUnit = base == 1;
  result = select(isUnit | (y == 0), 1, result);

  Expr whole = floor(y);
  Expr half = y * 0.5;
  Expr isInteger = whole == y;
  Expr isOdd = isInteger & (floor(half) != half);
  result = select(isOdd, copysign(result, x), result);

  Expr isNegative = x < 0;
  Expr isFiniteNegative = isNegative & (base < kInfinity);
  return select(isInteger, result, select(isFiniteNegative, kNan, result));
}

Expr buildCbrt(const Expr &x) {
  Expr a = abs(x);
  Expr guess = buildExp2(buildLog2(a) * (1.0 / 3));
  Expr newtonStep = (a / (guess * guess)) - guess;
  Expr root = copysign(fma(newtonStep, 1.0 / 3, guess), x);
  return select(isFiniteNonzero(x), root, x);
}

Expr buildHypot(const Expr &x, const Expr &y) {
  ScaledLength scaled = measureLength(x, y);
  return scaled.length / scaled.scale;
}

Expr buildRhypot(const Expr &x, const Expr &y) {
  ScaledLength scaled = measureLength(x, y);
  return scaled.scale / scaled.length;
}

} // namespace tilewright::inlinemath
