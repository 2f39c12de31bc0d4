// Functions whose results are exact: rounding, remainders and bit fields.

#include "dialects/tt/Transforms/InlineMath/Expansions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace tilewright::inlinemath {
namespace {

/// Long division, with nearly a whole significand of quotient in each step.
Expr remainderOfMagnitudes(const Expr &dividend, const Expr &divisor) {
  int mantissaBits = dividend.getMantissaBits();
  int bitsPerStep = mantissaBits - 1;
  int exponentRange = (2 * dividend.getBias()) + mantissaBits;
  Expr exponentMask = asBits(dividend.like(kInfinity));
  Expr unit = normalize(divisor, 1).significand * std::ldexp(1.0, -bitsPerStep);

  Expr rest = dividend;
  for (int done = 0; done < exponentRange + bitsPerStep; done += bitsPerStep) {
    Expr multiple = max(divisor, unit * asFloat(asBits(rest) & exponentMask));
    // The quotient may be one too large, and the next step makes up for it.
    rest = fma(-floor(rest / multiple), multiple, rest);
  }
  Expr corrected = rest + divisor;
  rest = select(rest < 0, corrected, rest);
  rest = select(dividend < divisor, dividend, rest);
  return select(divisor > 0, rest, kNan);
}

/// Truncates an in-range `x` by shifting its significand into place.
Expr truncateByShifting(const Expr &x, unsigned resultWidth) {
  int top = static_cast<int>(x.getWidth()) - 1;
  Expr magnitude = abs(x);
  Expr bits = asBits(magnitude);
  Expr significand =
      (bits << (top - x.getMantissaBits())) | (uint64_t{1} << top);
  Expr distance = (x.getBias() + top) - (bits >> x.getMantissaBits());
  Expr whole = resizeUnsigned(significand >> (distance & top), resultWidth);
  whole = select(magnitude < 1, 0, whole);
  Expr negated = -whole;
  return select(x < 0, negated, whole);
}

Expr truncateInRange(const Expr &x, IntegerConversion conversion) {
  if (conversion.avoidInstruction)
    return truncateByShifting(conversion.width > 32 ? toFloat(x, 64) : x,
                              conversion.width);
  mlir::Type type =
      x.getTypeWith(x.getBuilder().getIntegerType(conversion.width));
  if (conversion.isSigned)
    return x.build<mlir::arith::FPToSIOp>(type, x.getValue());
  return x.build<mlir::arith::FPToUIOp>(type, x.getValue());
}

} // namespace

Expr buildRint(const Expr &x) {
  double firstWithoutFraction = std::ldexp(1.0, x.getMantissaBits());
  Expr a = abs(x);
  Expr rounded = (a + firstWithoutFraction) - firstWithoutFraction;
  return copysign(select(a < firstWithoutFraction, rounded, a), x);
}

Expr buildRound(const Expr &x) {
  // Adding a full half would carry the float just below 1/2 up to 1.
  double nearlyHalf = 0.5 - std::ldexp(0.25, -x.getMantissaBits());
  return copysign(floor(abs(x) + nearlyHalf), x);
}

Expr buildTrunc(const Expr &x) { return copysign(floor(abs(x)), x); }

Expr buildFmod(const Expr &x, const Expr &y) {
  Expr dividend = abs(x);
  return copysign(remainderOfMagnitudes(dividend, abs(y)), x);
}

Expr buildRemainder(const Expr &x, const Expr &y) {
  // Modulo twice the divisor, which shows whether the quotient is even.
  Expr dividend = abs(x);
  Expr divisor = abs(y);
  Expr rest = remainderOfMagnitudes(dividend, divisor * 2);
  Expr once = rest - divisor;
  Expr twice = once - divisor;
  Expr lowered = select(once * 2 >= divisor, twice, once);
  return flipSignBy(select(rest * 2 > divisor, lowered, rest), x);
}

Expr buildNextafter(const Expr &x, const Expr &y) {
  Expr bits = asBits(x);
  Expr goesUp = x < y;
  Expr step = select(goesUp ^ (x > 0), -1, bits.like(1));
  Expr result = asFloat(bits + step);
  Expr smallest = copysign(asFloat(bits.like(1)), y);
  result = select(x == 0, smallest, result);
  result = select(x == y, y, result);
  Expr hasNan = isNan(x);
  return select(hasNan | isNan(y), kNan, result);
}

Expr buildLdexp(const Expr &x, const Expr &exponent) {
  auto clamp = [](const Expr &n, int limit) {
    return min(max(n, -limit), limit);
  };
  Normalized parts = normalize(abs(x), 1);
  Expr shift = resizeSigned(clamp(exponent, 4 * x.getBias()), x.getWidth());
  Expr total = clamp(parts.exponent + shift, 2 * (x.getBias() - 1));
  Expr scaled = copysign(scaleByPowerOfTwo(parts.significand, total), x);
  return select(isFiniteNonzero(x), scaled, x);
}

Expr buildLogb(const Expr &x) {
  Expr a = abs(x);
  Expr exponent = toFloat(normalize(a, 1).exponent, x.getWidth());
  Expr result = select(a < kInfinity, exponent, a);
  return select(a == 0, -kInfinity, result);
}

Expr buildIlogb(const Expr &x) {
  Expr a = abs(x);
  Expr exponent = resizeSigned(normalize(a, 1).exponent, 32);
  Expr result = select(a < kInfinity, exponent, llvm::maxIntN(32));
  return select(a == 0, llvm::minIntN(32), result);
}

Expr buildReverseBits(const Expr &x) {
  Expr result = x;
  uint64_t lowHalves = llvm::maskTrailingOnes<uint64_t>(x.getWidth());
  for (unsigned span = x.getWidth() / 2; span > 0; span /= 2) {
    lowHalves ^= lowHalves << span;
    Expr raised = (result & lowHalves) << span;
    result = raised | ((result >> span) & lowHalves);
  }
  return result;
}

Expr buildToInteger(const Expr &x, IntegerConversion conversion) {
  int valueBits =
      static_cast<int>(conversion.width) - (conversion.isSigned ? 1 : 0);
  double limit = std::ldexp(1.0, valueBits);
  auto largest = llvm::maskTrailingOnes<uint64_t>(valueBits);
  Expr result = truncateInRange(x, conversion);
  result = select(x >= limit, largest, result);
  if (!conversion.isSigned)
    return select(x > 0, result, 0);
  result = select(x <= -limit, ~largest, result);
  return select(isNan(x), 0, result);
}

} // namespace tilewright::inlinemath
