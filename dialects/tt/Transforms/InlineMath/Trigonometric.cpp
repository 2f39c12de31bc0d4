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

/// The first 1216 bits of 2/pi, in hexadecimal.
constexpr llvm::StringLiteral kTwoOverPiBits =
    "A2F9836E4E441529FC2757D1F534DDC0DB6295993C439041FE5163ABDEBBC561"
    "B7246E3A424DD2E006492EEA09D1921CFE1DEB1CB129A73EE88235F52EBB4484"
    "E99C7026B45F7E413991D639835339F49C845F8BBDF9283B1FF897FFDE05980F"
    "EF2F118B5A0A6D1F6D367ECF27CB09B74F463F669E5FEA2D7527BAC7EBE5F17B"
    "3D0739F78A5292EA6BFB5FB11F8D5D0856033046FC7B6BAB";

/// The quarter turns in 2^exponent radians, modulo 4, as a sum of ever smaller
/// doubles.
std::array<double, 4> getQuarterTurns(int exponent) {
  // In fixed point with two bits before the point, whole turns overflow.
  constexpr int kWidth = 256;
  static const llvm::APInt bits(2 + (4 * kTwoOverPiBits.size()), kTwoOverPiBits,
                                16);
  llvm::APInt rest = bits.shl(exponent).getHiBits(kWidth).trunc(kWidth);
  std::array<double, 4> terms;
  for (double &term : terms) {
    llvm::APFloat nearest(0.0);
    nearest.convertFromAPInt(rest, /*IsSigned=*/true,
                             llvm::APFloat::rmNearestTiesToEven);
    rest -=
        llvm::APIntOps::RoundDoubleToAPInt(nearest.convertToDouble(), kWidth);
    term = std::ldexp(nearest.convertToDouble(), 2 - kWidth);
  }
  return terms;
}

Expr quarterTurnsToRadians(const Wide &turns) {
  Wide radians = turns * splitLike(turns.high, kHalfPi);
  return radians.high + radians.low;
}

Angle reduceAngleF32(const Expr &angle) {
  Expr x = toFloat(angle, 64);
  Expr high = x.like(getQuarterTurns(0)[0]);
  Expr low = x.like(getQuarterTurns(0)[1]);
  for (int exponent : {27, 53, 79}) {
    std::array digits = getQuarterTurns(exponent);
    Expr isMultiple = angle >= std::ldexp(1.0, exponent + 23);
    high = select(isMultiple, std::ldexp(digits[0], -exponent), high);
    low = select(isMultiple, std::ldexp(digits[1], -exponent), low);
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
  constexpr int kStep = 48;
  constexpr int kLastExponent = 960;
  Expr scale = angle.like(1);
  llvm::SmallVector<Expr> digits;
  for (double digit : getQuarterTurns(0))
    digits.push_back(angle.like(digit));
  for (int exponent = kStep; exponent <= kLastExponent; exponent += kStep) {
    Expr isMultiple = angle >= std::ldexp(1.0, exponent + 52);
    scale = select(isMultiple, std::ldexp(1.0, -exponent), scale);
    for (auto [digit, choice] : llvm::zip(digits, getQuarterTurns(exponent)))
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
