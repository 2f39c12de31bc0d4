// Bessel functions of orders 0 and 1: a power series near the origin, and
// polynomials in 1/x for the amplitudes of the asymptotic forms beyond it.

#include "dialects/tt/Transforms/InlineMath/Constants.h"
#include "dialects/tt/Transforms/InlineMath/Expansions.h"

#include <numbers>

namespace tilewright::inlinemath {
namespace {

constexpr double kOscillationThreshold = 4;
constexpr double kGrowthThreshold = 12;

/// (x/2)^order * (1 + x^2 tail(x^2)).
Expr besselSeries(int order, const Expr &x, const Polynomial &tail) {
  Expr square = x * x;
  Expr sum = fma(tail(square), square, 1);
  return order == 0 ? sum : sum * (x * 0.5);
}

struct BesselPair {
  Expr firstKind;
  Expr secondKind;
};

BesselPair besselFarFromOrigin(int order, const Expr &x) {
  // Expanding the phase x - (2 order + 1) pi/4 keeps it exact for any x.
  SinCos wave = buildSinCos(x);
  Expr sum = wave.sin + wave.cos;
  Expr difference = wave.sin - wave.cos;
  Expr cos = order == 0 ? sum : difference;
  Expr sin = order == 0 ? difference : -sum;

  Expr inverse = 1 / x;
  Expr p = (order == 0 ? kHankelP0 : kHankelP1)(inverse);
  Expr q = (order == 0 ? kHankelQ0 : kHankelQ1)(inverse);
  Expr root = sqrt(x);
  Expr isInfinite = x == kInfinity;
  return {select(isInfinite, 0, fma(p, cos, -(q * sin)) / root),
          select(isInfinite, 0, fma(p, sin, q * cos) / root)};
}

} // namespace

Expr buildBesselJ(int order, const Expr &x) {
  Expr a = abs(x);
  Expr near = besselSeries(order, a, order == 0 ? kJ0 : kJ1);
  Expr far = besselFarFromOrigin(order, a).firstKind;
  Expr result = select(a <= kOscillationThreshold, near, far);
  return order == 0 ? result : flipSignBy(result, x);
}

Expr buildBesselY(int order, const Expr &x) {
  constexpr double kTwoOverPi = 2 * std::numbers::inv_pi;
  Expr firstKind = besselSeries(order, x, order == 0 ? kJ0 : kJ1);
  Expr log = buildLog(x) * kTwoOverPi;
  Expr regular = (order == 0 ? kY0 : kY1)(x * x);
  if (order == 1)
    regular = fma(regular, x, -kTwoOverPi / x);
  Expr near = fma(log, firstKind, regular);
  near = select(x == 0, -kInfinity, near);
  Expr far = besselFarFromOrigin(order, x).secondKind;
  return select(x <= kOscillationThreshold, near, far);
}

Expr buildBesselI(int order, const Expr &x) {
  constexpr double kOverflowed = 720;
  Expr a = atMost(abs(x), kOverflowed);
  Expr near = besselSeries(order, a, order == 0 ? kI0 : kI1);
  Expr root = buildExp(a * 0.5);
  Expr amplitude = (order == 0 ? kI0Far : kI1Far)(1 / a);
  Expr far = amplitude / sqrt(a) * root * root;
  Expr result = select(a <= kGrowthThreshold, near, far);
  return order == 0 ? result : copysign(result, x);
}

} // namespace tilewright::inlinemath
