#include "dialects/tt/Transforms/InlineMath/Precision.h"

#include <cmath>

namespace tilewright::inlinemath {

Wide splitLike(const Expr &model, WideConstant constant) {
  double high = constant.high;
  if (model.getWidth() == 32)
    high = static_cast<float>(high);
  return {model.like(high), model.like((constant.high - high) + constant.low)};
}

Wide exactSum(const Expr &a, const Expr &b) {
  Expr sum = a + b;
  Expr partOfB = sum - a;
  Expr errorOfA = a - (sum - partOfB);
  return {sum, errorOfA + (b - partOfB)};
}

Wide exactProduct(const Expr &a, const Expr &b) {
  Expr product = a * b;
  return {product, fma(a, b, -product)};
}

Wide operator+(const Wide &a, const Wide &b) {
  Wide sum = exactSum(a.high, b.high);
  return {sum.high, sum.low + (a.low + b.low)};
}

Wide operator*(const Wide &a, const Wide &b) {
  Wide product = a * b.high;
  return {product.high, fma(a.high, b.low, product.low)};
}

Wide operator*(const Wide &a, const Expr &b) {
  Wide product = exactProduct(a.high, b);
  return {product.high, fma(a.low, b, product.low)};
}

/// A sum with this has no bits below 1, so the addition itself rounds, and
/// leaves the integer in the low bits.
static Expr getRoundingShifter(const Expr &x) {
  return x.like(std::ldexp(1.5, x.getMantissaBits()));
}

static Integral removeShifter(const Expr &shifted, const Expr &shifter) {
  Expr bits = asBits(shifted);
  return {shifted - shifter, bits - asBits(shifter)};
}

Integral roundSmall(const Expr &x) {
  Expr shifter = getRoundingShifter(x);
  return removeShifter(x + shifter, shifter);
}

Integral roundSmallProduct(const Expr &a, const Expr &b) {
  Expr shifter = getRoundingShifter(a);
  return removeShifter(fma(a, b, shifter), shifter);
}

Expr powerOfTwo(const Expr &exponent) {
  bool isSingle = exponent.getWidth() == 32;
  return asFloat((exponent + (isSingle ? 127 : 1023)) << (isSingle ? 23 : 52));
}

Expr scaleByPowerOfTwo(const Expr &x, const Expr &exponent) {
  Expr half = shiftRightSigned(exponent, 1);
  Expr partly = x * powerOfTwo(half);
  return partly * powerOfTwo(exponent - half);
}

Normalized normalize(const Expr &x, double lowest) {
  int mantissaBits = x.getMantissaBits();
  Expr isDenormal = x < std::ldexp(1.0, 1 - x.getBias());
  Expr bits = asBits(select(isDenormal, x * std::ldexp(1.0, mantissaBits), x));
  Expr exponent = shiftRightSigned(bits - asBits(x.like(lowest)), mantissaBits);
  return {asFloat(bits - (exponent << mantissaBits)),
          select(isDenormal, exponent - mantissaBits, exponent)};
}

Expr flipSignBy(const Expr &x, const Expr &source) {
  Expr sign = asBits(source) & (uint64_t{1} << (x.getWidth() - 1));
  return asFloat(asBits(x) ^ sign);
}

Expr isFiniteNonzero(const Expr &x) {
  Expr isFinite = abs(x) < kInfinity;
  return isFinite & (x != 0);
}

} // namespace tilewright::inlinemath
