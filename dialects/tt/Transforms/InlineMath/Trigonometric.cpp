// An angle is reduced to whole quarter turns and a remainder by multiplying it
// with 2/pi. A large float is a multiple of some 2^E, so the leading digits of
// 2/pi only add whole turns: choosing the digits by the size of the angle makes
// the reduction accurate for every argument.

#include "dialects/tt/Transforms/InlineMath/Constants.h"
#include "dialects/tt/Transforms/InlineMath/Expansions.h"

#include <cmath>

namespace tilewright::inlinemath {
namespace {

/// quadrant * pi/2 + radians, with |radians| at most a little over pi/4.
struct Angle {
  Expr quadrant;
  Expr radians;
};

Expr quarterTurnsToRadians(const Wide &turns) {
  Wide radians = turns * splitLike(turns.high, kHalfPi);
  return radians.high + radians.low;
}

Angle reduceAngleF32(const Expr &angle) {
  constexpr int kRowExponents[] = {0, 27, 53, 79};
  Expr x = toFloat(angle, 64);
  Expr high = x.like(kQuarterTurnsF32[0][0]);
  Expr low = x.like(kQuarterTurnsF32[0][1]);
  for (size_t row = 1; row < std::size(kRowExponents); ++row) {
    int exponent = kRowExponents[row];
    Expr isMultiple = angle >= std::ldexp(1.0, exponent + 23);
    high = select(isMultiple, std::ldexp(kQuarterTurnsF32[row][0], -exponent),
                  high);
    low = select(isMultiple, std::ldexp(kQuarterTurnsF32[row][1], -exponent),
                 low);
  }
  Integral n = roundSmallProduct(x, high);
  Expr turns = fma(x, low, fma(x, high, -n.real));
  return {resizeSigned(n.integer, 32), toFloat(turns * kHalfPi.high, 32)};
}

/// Exactly removes the nearest multiple of `period`, a power of two.
Expr removeMultiples(const Expr &x, double period) {
  return fma(buildRint(x * (1 / period)), -period, x);
}

Angle reduceAngleF64(const Expr &angle) {
  constexpr int kRowStep = 48;
  Expr scale = angle.like(1);
  llvm::SmallVector<Expr> digits;
  for (double digit : kQuarterTurnsF64[0])
    digits.push_back(angle.like(digit));
  for (size_t row = 1; row < std::size(kQuarterTurnsF64); ++row) {
    int exponent = static_cast<int>(row) * kRowStep;
    Expr isMultiple = angle >= std::ldexp(1.0, exponent + 52);
    scale = select(isMultiple, std::ldexp(1.0, -exponent), scale);
    for (auto [digit, choice] : llvm::zip(digits, kQuarterTurnsF64[row]))
      digit = select(isMultiple, choice, digit);
  }

  Expr x = angle * scale;
  Wide first = exactProduct(x, digits[0]);
  Wide second = exactProduct(x, digits[1]);
  Wide third = exactProduct(x, digits[2]);
  Wide turns = {removeMultiples(first.high, 4), fma(x, digits[3], third.low)};
  for (const Expr &term :
       {removeMultiples(first.low, 4), removeMultiples(second.high, 4),
        second.low, third.high}) {
    Wide sum = exactSum(turns.high, term);
    turns = {sum.high, turns.low + sum.low};
  }

  Integral n = roundSmall(turns.high);
  Expr radians = quarterTurnsToRadians({turns.high - n.real, turns.low});
  return {n.integer, select(angle < kHalfPi.high / 2, angle, radians)};
}

SinCos evaluateAngle(const Angle &angle) {
  const Expr &r = angle.radians;
  Expr square = r * r;
  Expr sin = fma(kSin(square) * square, r, r);
  Expr cos = fma(kCos(square), square, 1);
  auto sineInQuadrant = [&](const Expr &quadrant) {
    Expr value = select((quadrant & 1) == 0, sin, cos);
    return flipSignBy(value, asFloat(quadrant << (r.getWidth() - 2)));
  };
  return {sineInQuadrant(angle.quadrant), sineInQuadrant(angle.quadrant + 1)};
}

/// quarterTurns * pi/2 + x, with more digits of pi than the type has.
Expr addQuarterTurns(int quarterTurns, const Expr &x) {
  Wide offset =
      splitLike(x, {quarterTurns * kHalfPi.high, quarterTurns * kHalfPi.low});
  return offset.high + (offset.low + x);
}

/// asin(a) up to a = 1/2, and beyond it acos(a) / 2.
Expr reducedArcsine(const Expr &a, const Expr &isSmall) {
  Expr far = fma(a, -0.5, 0.5);
  Expr square = select(isSmall, a * a, far);
  Expr sine = select(isSmall, a, sqrt(far));
  return fma(kAsin(square) * square, sine, sine);
}

} // namespace

SinCos buildSinCos(const Expr &x) {
  Expr a = abs(x);
  SinCos result =
      evaluateAngle(x.getWidth() == 32 ? reduceAngleF32(a) : reduceAngleF64(a));
  return {flipSignBy(result.sin, x), result.cos};
}

SinCos buildSinCosPi(const Expr &x) {
  Expr turns = removeMultiples(abs(x), 2) * 2;
  Integral n = roundSmall(turns);
  Expr radians = quarterTurnsToRadians({turns - n.real, x.like(0)});
  SinCos result = evaluateAngle({n.integer, radians});
  // Adding 0 makes every zero positive.
  return {flipSignBy(result.sin + 0, x), result.cos + 0};
}

Expr buildTan(const Expr &x) {
  SinCos parts = buildSinCos(x);
  return parts.sin / parts.cos;
}

Expr buildAsin(const Expr &x) {
  Expr a = abs(x);
  Expr isSmall = a <= 0.5;
  Expr angle = reducedArcsine(a, isSmall);
  return copysign(select(isSmall, angle, addQuarterTurns(1, angle * -2)), x);
}

Expr buildAcos(const Expr &x) {
  Expr a = abs(x);
  Expr isSmall = a <= 0.5;
  Expr angle = reducedArcsine(a, isSmall);
  Expr twice = angle * 2;
  Expr reflected = addQuarterTurns(2, -twice);
  Expr far = select(x < 0, reflected, twice);
  return select(isSmall, addQuarterTurns(1, -copysign(angle, x)), far);
}

Expr buildAtan2(const Expr &y, const Expr &x) {
  Expr rise = abs(y);
  Expr run = abs(x);
  Expr isSteep = rise > run;
  Expr smaller = select(isSteep, run, rise);
  Expr slope = smaller / select(isSteep, rise, run);
  // Settles 0 / 0 and infinity / infinity.
  Expr tie = select(rise == 0, 0, x.like(1));
  slope = select(rise == run, tie, slope);

  Expr square = slope * slope;
  Expr angle = fma(kAtan(square) * square, slope, slope);
  angle = select(isSteep, addQuarterTurns(1, -angle), angle);
  Expr reflected = addQuarterTurns(2, -angle);
  return copysign(select(asBits(x) < 0, reflected, angle), y);
}

} // namespace tilewright::inlinemath
