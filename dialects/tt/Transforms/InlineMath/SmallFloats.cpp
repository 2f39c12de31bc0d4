#include "dialects/tt/Transforms/InlineMath/SmallFloats.h"

#include "dialects/tt/Transforms/InlineMath/Precision.h"

#include <cmath>

using namespace mlir;

namespace tilewright::inlinemath {
namespace {

constexpr int kF32MantissaBits = 23;
constexpr int kF32Bias = 127;

struct FloatFormat {
  explicit FloatFormat(FloatType type) {
    const llvm::fltSemantics &semantics = type.getFloatSemantics();
    width = type.getWidth();
    mantissaBits = static_cast<int>(type.getFPMantissaWidth()) - 1;
    minExponent = APFloat::semanticsMinExponent(semantics);
    largest = APFloat::getLargest(semantics).convertToDouble();
    signBit = uint64_t{1} << (width - 1);
    nanCode = APFloat::getQNaN(semantics).bitcastToAPInt().getZExtValue();
    hasInfinity = APFloat::semanticsHasInf(semantics);
  }

  /// Formats with no negative zero use its code for their only NaN.
  bool hasNegativeZero() const { return nanCode != signBit; }
  /// The power of two at which the infinity of this format would lie.
  double getOverflow() const { return std::ldexp(2.0, std::ilogb(largest)); }

  unsigned width;
  int mantissaBits;
  int minExponent;
  double largest;
  uint64_t signBit;
  uint64_t nanCode;
  bool hasInfinity;
};

/// Moves the fields into their places in an f32, and corrects the bias by a
/// product, which normalizes denormals too.
Expr decodeFinite(const Expr &bits, const FloatFormat &format) {
  int shift = kF32MantissaBits - format.mantissaBits;
  uint64_t fields = (uint64_t{1} << 31) | ((format.signBit - 1) << shift);
  Expr placed = asFloat((resizeSigned(bits, 32) << shift) & fields);
  return placed * std::ldexp(1.0, kF32Bias - 1 + format.minExponent);
}

/// bf16 is the upper half of f32, so rounding is an integer addition.
Expr encodeBf16(const Expr &x, const FloatFormat &format, bool towardsZero) {
  Expr bits = asBits(x);
  if (!towardsZero) {
    Expr isOdd = (bits >> 16) & 1;
    bits = (bits + 0x7fff) + isOdd;
  }
  Expr code = resizeUnsigned(bits >> 16, format.width);
  return select(isNan(x), format.nanCode, code);
}

/// Limits a magnitude to what it must become if it is out of range.
Expr limitMagnitude(const Expr &magnitude, const FloatFormat &format,
                    bool towardsZero) {
  if (format.width == 8)
    return min(magnitude, format.largest);
  if (!towardsZero)
    return min(magnitude, format.getOverflow());
  Expr finite = min(magnitude, format.largest);
  return select(magnitude == kInfinity, format.getOverflow(), finite);
}

/// Adds a power of two whose ulp is the format's ulp at this magnitude. The
/// addition rounds, and leaves the significand in the sum's low bits.
Expr encodeMagnitude(const Expr &magnitude, const FloatFormat &format,
                     bool towardsZero) {
  int shift = magnitude.getMantissaBits() - format.mantissaBits;
  Expr normal = max(magnitude, std::ldexp(1.0, format.minExponent));
  Expr exponentField = asBits(normal) & asBits(normal.like(kInfinity));
  Expr shifter = asFloat(exponentField) * std::ldexp(1.0, shift);
  Expr sum = magnitude + shifter;
  Expr sumBits = asBits(sum);
  Expr significand = sumBits - asBits(shifter);

  int64_t lowestField = magnitude.getBias() + format.minExponent;
  Expr code = significand +
              ((exponentField >> shift) - (lowestField << format.mantissaBits));
  if (towardsZero) {
    Expr below = code - 1;
    code = select(sum - shifter > magnitude, below, code);
  }
  return resizeUnsigned(code, format.width);
}

} // namespace

Expr decodeFloat(const Expr &bits, FloatType type) {
  if (type.isBF16())
    return asFloat(resizeUnsigned(bits, 32) << 16);
  FloatFormat format(type);
  Expr finite = decodeFinite(bits, format);
  if (!format.hasNegativeZero())
    return select(bits == format.nanCode, kNan, finite);
  Expr isSpecial = abs(finite) > format.largest;
  if (!format.hasInfinity)
    return select(isSpecial, kNan, finite);
  constexpr uint64_t kF32ExponentField = 0x7f800000;
  return select(isSpecial, asFloat(asBits(finite) | kF32ExponentField), finite);
}

Expr encodeFloat(const Expr &x, FloatType type, bool towardsZero) {
  FloatFormat format(type);
  if (type.isBF16() && x.getWidth() == 32)
    return encodeBf16(x, format, towardsZero);
  Expr code = encodeMagnitude(limitMagnitude(abs(x), format, towardsZero),
                              format, towardsZero);
  Expr top =
      resizeUnsigned(asBits(x) >> (x.getWidth() - format.width), format.width);
  Expr withSign = code | (top & format.signBit);
  if (!format.hasNegativeZero())
    withSign = select(code == 0, code, withSign);
  return select(isNan(x), format.nanCode, withSign);
}

} // namespace tilewright::inlinemath
