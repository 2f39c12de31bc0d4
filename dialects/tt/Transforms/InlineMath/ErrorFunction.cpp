// The error function, its complements and its inverses.

#include "dialects/tt/Transforms/InlineMath/Constants.h"
#include "dialects/tt/Transforms/InlineMath/Expansions.h"

#include <numbers>

namespace tilewright::inlinemath {
namespace {

Expr erfcxOfPositive(const Expr &x) {
  Expr finite = min(x, 0x1p100);
  Expr below = finite - 4;
  Expr scaled = kErfcx(below / (finite + 4));
  return scaled / (x + 0.5);
}

/// exp(factor * x^2) for a power of two `factor`, without rounding the square.
Expr buildGaussian(const Expr &x, double factor) {
  return buildExpOfWide(exactProduct(x * factor, x));
}

/// erfinv(y), given 1 - y^2, which the caller can compute more exactly.
Expr invertErf(const Expr &y, const Expr &oneLessSquare) {
  Expr w = -buildLog(oneLessSquare);
  Expr root = sqrt(w);
  Expr far = root * kErfinvFar(1 / sqrt(root));
  Expr ratio = select(w == kInfinity, w, far);
  Expr tail = kErfinvTail(root);
  ratio = select(w <= 25, tail, ratio);
  Expr near = kErfinv(w);
  return y * select(w <= 4, near, ratio);
}

} // namespace

Expr buildErf(const Expr &x) {
  Expr a = abs(x);
  Expr complement = x.getWidth() == 32
                        ? buildFastExp(kLogErfcSingle(atMost(a, 4)))
                        : buildErfc(a);
  Expr far = copysign(1 - complement, x);
  Expr near = fma(kErf(x * x), x, x);
  return select(a < 1, near, far);
}

Expr buildErfc(const Expr &x) {
  Expr scaled = erfcxOfPositive(abs(x));
  Expr tail = scaled * buildGaussian(x, -1);
  Expr result = select(x == 0, 1, tail);
  Expr reflected = 2 - tail;
  return select(x < 0, reflected, result);
}

Expr buildErfcx(const Expr &x) {
  Expr positive = erfcxOfPositive(abs(x));
  Expr reflected = (buildGaussian(x, 1) * 2) - positive;
  return select(x < 0, reflected, positive);
}

Expr buildErfinv(const Expr &y) { return invertErf(y, fma(-y, y, 1)); }

Expr buildErfcinv(const Expr &q) {
  Expr y = 1 - q;
  return invertErf(y, q * (2 - q));
}

Expr buildNormcdf(const Expr &x) {
  Expr scaled = erfcxOfPositive(abs(x) * (std::numbers::sqrt2 / 2)) * 0.5;
  Expr tail = scaled * buildGaussian(x, -0.5);
  Expr result = select(x == 0, 0.5, tail);
  Expr reflected = 1 - tail;
  return select(x > 0, reflected, result);
}

Expr buildNormcdfinv(const Expr &p) {
  return 0 - (buildErfcinv(p * 2) * std::numbers::sqrt2);
}

} // namespace tilewright::inlinemath
