// Small arguments move to the interval around 2 by gamma(x + 1) = x gamma(x),
// large ones use Stirling's series, and negative ones are reflected.

#include "dialects/tt/Transforms/InlineMath/Constants.h"
#include "dialects/tt/Transforms/InlineMath/Expansions.h"

#include <numbers>

namespace tilewright::inlinemath {
namespace {

constexpr double kStirlingThreshold = 7.5;
constexpr double kHalfLogTwoPi = 0.9189385332046728;
/// Below this magnitude, gamma(x) is 1 / x.
constexpr double kGammaPoleRadius = 0x1p-60;

/// gamma(x) = exp(log) * factors if x >= 3/2, and exp(log) / factors below.
struct ShiftedGamma {
  Expr log;
  Expr factors;
};

ShiftedGamma shiftGamma(const Expr &x) {
  Expr n = floor(x + 0.5);
  Expr t = x - n;
  Expr factors = select(n == 0, fma(x, x, x), x.like(1));
  factors = select(n == 1, x, factors);
  for (int k = 2; k < kStirlingThreshold - 1; ++k) {
    Expr extended = factors * (t + k);
    factors = select(n > k, extended, factors);
  }
  return {kLgamma(t) * t, factors};
}

/// What Stirling's series adds to (x - 1/2) log(x) - x.
Expr stirlingCorrection(const Expr &x) {
  Expr inverse = 1 / x;
  return fma(kStirling(inverse * inverse), inverse, kHalfLogTwoPi);
}

/// gamma(x) gamma(-x) = 1 / reflectionProduct(x).
Expr reflectionProduct(const Expr &x) {
  Expr sine = buildSinCosPi(x).sin;
  return sine * (x * -std::numbers::inv_pi);
}

} // namespace

Expr buildLgamma(const Expr &x) {
  Expr a = abs(x);
  Expr isSmall = a < kStirlingThreshold;
  ShiftedGamma shifted = shiftGamma(a);
  Expr log = buildLog(select(isSmall, shifted.factors, a));
  Expr negated = -log;
  Expr small = shifted.log + select(a < 1.5, negated, log);
  Expr correction = stirlingCorrection(a) - 0.5;
  Expr shiftedDown = a - 0.5;
  Expr positive = select(isSmall, small, fma(shiftedDown, log - 1, correction));

  Expr product = abs(reflectionProduct(x));
  Expr reflected = -(buildLog(product) + positive);
  reflected = select(product > 0, reflected, kInfinity);
  return select(x < -kGammaPoleRadius, reflected, positive);
}

Expr buildTgamma(const Expr &x) {
  constexpr double kOutOfRange = 200;
  Expr a = atMost(abs(x), kOutOfRange);
  Expr isSmall = a < kStirlingThreshold;
  Expr isNegative = x < 0;
  ShiftedGamma shifted = shiftGamma(a);
  Wide power = buildWideLog(a);
  power = power * (a - 0.5);
  Wide linear = exactSum(stirlingCorrection(a), -a);
  Wide stirling = power + linear;

  // gamma(a) or its inverse, as root * factors * root, so that no part of it
  // leaves the range before the whole does.
  Expr half = select(isNegative, -0.5, x.like(0.5));
  Expr root =
      buildExpOfWide({select(isSmall, shifted.log, stirling.high) * half,
                      select(isSmall, 0, stirling.low) * half});
  Expr factors = select(isSmall, shifted.factors, 1);
  Expr isDivisor = isNegative ^ (a < 1.5);
  Expr numerator = select(isDivisor, 1, factors);
  Expr denominator = select(isDivisor, factors, 1);
  Expr product = reflectionProduct(x);
  denominator = select(isNegative, denominator * product, denominator);
  Expr result = root * numerator / denominator * root;

  result = select(isNegative & (product == 0), kNan, result);
  Expr nearPole = 1 / x;
  return select(a < kGammaPoleRadius, nearPole, result);
}

} // namespace tilewright::inlinemath
