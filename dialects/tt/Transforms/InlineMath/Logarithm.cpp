// Logarithms write x as 2^e (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).

#include "dialects/tt/Transforms/InlineMath/Constants.h"
#include "dialects/tt/Transforms/InlineMath/Expansions.h"

#include <cmath>
#include <numbers>

namespace tilewright::inlinemath {
namespace {

/// log(x) = exponent * ln(2) + fraction + tail.
struct ReducedLog {
  Expr exponent;
  Expr fraction;
  Expr tail;
};

ReducedLog reduceLog(const Expr &x) {
  Normalized parts = normalize(x, std::numbers::sqrt2 / 2);
  Expr f = parts.significand - 1;
  Expr series = kLog(f);
  return {toFloat(parts.exponent, x.getWidth()), f, series * (f * f)};
}

Expr withLogSpecialCases(const Expr &x, const Expr &regular) {
  Expr result = select(x < kInfinity, regular, x);
  result = select(x < 0, kNan, result);
  return select(x == 0, -kInfinity, result);
}

Expr sumNaturalLog(const ReducedLog &log) {
  Wide ln2 = splitLike(log.fraction, kLn2);
  Expr small = log.fraction + fma(log.exponent, ln2.low, log.tail);
  return fma(log.exponent, ln2.high, small);
}

/// log(1 + f) in the base whose logarithm of e is `factor`.
Expr changeBase(const ReducedLog &log, WideConstant factor) {
  Wide scale = splitLike(log.fraction, factor);
  Expr small = fma(log.fraction, scale.low, log.tail * scale.high);
  return fma(log.fraction, scale.high, small);
}

/// log(x + sqrt(x^2 +- 1)), given that sum less one, which may have overflowed.
Expr buildInverseHyperbolic(const Expr &x, const Expr &sumLessOne) {
  Expr isHuge = x > std::ldexp(4.0, x.getMantissaBits());
  Expr log = buildLog1p(select(isHuge, x, sumLessOne));
  return select(isHuge, log + kLn2.high, log);
}

} // namespace

Expr buildLog(const Expr &x) {
  return withLogSpecialCases(x, sumNaturalLog(reduceLog(x)));
}

Wide buildWideLog(const Expr &x) {
  constexpr WideConstant kTwoThirds = {2.0 / 3, 3.700743415417188e-17};
  // log(m) = 2 atanh(s), where s = (m - 1) / (m + 1).
  Normalized parts = normalize(x, std::numbers::sqrt2 / 2);
  Expr numerator = parts.significand - 1;
  Wide denominator = exactSum(parts.significand, 1);
  Expr quotient = numerator / denominator.high;
  Expr rest = fma(-quotient, denominator.high, numerator);
  Wide s = {quotient, fma(-quotient, denominator.low, rest) / denominator.high};

  Wide square = s * s;
  Wide higher = square * kAtanh(square.high);
  Wide series = splitLike(x, kTwoThirds) + higher;
  Wide tail = square * s * series;
  Wide whole = splitLike(x, kLn2) * toFloat(parts.exponent, 64);
  return whole + Wide{s.high * 2, s.low * 2} + tail;
}

Expr buildLog2(const Expr &x) {
  ReducedLog log = reduceLog(x);
  return withLogSpecialCases(x, log.exponent + changeBase(log, kLog2E));
}

Expr buildLog10(const Expr &x) {
  ReducedLog log = reduceLog(x);
  Wide step = splitLike(x, kLog10Of2);
  Expr small = fma(log.exponent, step.low, changeBase(log, kLog10E));
  return withLogSpecialCases(x, fma(log.exponent, step.high, small));
}

Expr buildLog1p(const Expr &x) {
  Expr sum = x + 1;
  ReducedLog log = reduceLog(sum);
  log.tail = log.tail + ((x - (sum - 1)) / sum);
  Expr regular = copysign(sumNaturalLog(log), x);
  return withLogSpecialCases(sum, regular);
}

Expr buildAsinh(const Expr &x) {
  Expr a = abs(x);
  Expr sumLessOne = fma(a, a / (1 + sqrt(fma(a, a, 1))), a);
  return copysign(buildInverseHyperbolic(a, sumLessOne), x);
}

Expr buildAcosh(const Expr &x) {
  Expr excess = x - 1;
  Expr sumLessOne = excess + sqrt(fma(excess, excess, excess * 2));
  Expr result = buildInverseHyperbolic(x, sumLessOne);
  return select(x < 1, kNan, result);
}

Expr buildAtanh(const Expr &x) {
  Expr a = abs(x);
  return copysign(buildLog1p(a / (1 - a) * 2) * 0.5, x);
}

} // namespace tilewright::inlinemath
