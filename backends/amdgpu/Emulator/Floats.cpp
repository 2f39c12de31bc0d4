#include "backends/amdgpu/Emulator/Floats.h"

#include "llvm/ADT/bit.h"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

namespace tilewright::amdgpu::emulator {

using Specials = FloatFormat::Specials;

static constexpr unsigned kDoubleMantissaBits = 52;
static constexpr int kDoubleBias = 1023;
static constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

static double powerOfTwo(int exponent) {
  return llvm::bit_cast<double>(uint64_t(exponent + kDoubleBias)
                                << kDoubleMantissaBits);
}

static uint32_t infinityOf(const FloatFormat &format) {
  return ((1U << format.exponentBits) - 1) << format.mantissaBits;
}

static uint32_t largestOf(const FloatFormat &format) {
  if (format.specials == Specials::Ieee)
    return infinityOf(format) - 1;
  return format.signBit() - (format.specials == Specials::NanOnly ? 2 : 1);
}

double decodeFloat(const FloatFormat &format, uint32_t bits) {
  bool negative = (bits & format.signBit()) != 0;
  uint32_t magnitude = bits & (format.signBit() - 1);
  uint32_t unit = 1U << format.mantissaBits;
  int exponent = int(magnitude >> format.mantissaBits);
  uint32_t significand = (magnitude & (unit - 1)) | (exponent != 0 ? unit : 0);
  double value = significand * powerOfTwo(std::max(exponent, 1) - format.bias -
                                          int(format.mantissaBits));
  if (magnitude > largestOf(format))
    value = magnitude == infinityOf(format) ? HUGE_VAL : kNan;
  if (format.specials == Specials::NanIsNegativeZero && negative &&
      magnitude == 0)
    value = kNan;
  return llvm::bit_cast<double>(llvm::bit_cast<uint64_t>(value) |
                                uint64_t(negative) << 63);
}

/// Infinity, or NaN where the format has none.
static uint32_t encodeNonFinite(const FloatFormat &format, uint32_t sign,
                                bool isNan) {
  switch (format.specials) {
  case Specials::Ieee:
    return sign | infinityOf(format) |
           (isNan ? 1U << (format.mantissaBits - 1) : 0);
  case Specials::NanIsNegativeZero:
    return format.signBit();
  default:
    return sign | (format.signBit() - 1);
  }
}

static bool overflowSaturates(Rounding rounding, bool negative) {
  int mode = std::fegetround();
  return rounding != Rounding::Current || mode == FE_TOWARDZERO ||
         mode == (negative ? FE_UPWARD : FE_DOWNWARD);
}

uint32_t encodeFloat(const FloatFormat &format, double value,
                     Rounding rounding) {
  uint32_t sign = std::signbit(value) ? format.signBit() : 0;
  if (!std::isfinite(value))
    return encodeNonFinite(format, sign, std::isnan(value));

  int exponent =
      int(llvm::bit_cast<uint64_t>(std::fabs(value)) >> kDoubleMantissaBits) -
      kDoubleBias;
  exponent = std::max(exponent, 1 - format.bias);
  double units =
      value * powerOfTwo(std::max(int(format.mantissaBits) - exponent, -1022));
  units =
      rounding == Rounding::TowardZero ? std::trunc(units) : std::rint(units);
  // The leading bit of `units` adds the missing 1 to the exponent field.
  uint32_t magnitude =
      (uint32_t(exponent + format.bias - 1) << format.mantissaBits) +
      uint32_t(std::fabs(units));

  if (magnitude > largestOf(format))
    return overflowSaturates(rounding, sign != 0)
               ? sign | largestOf(format)
               : encodeNonFinite(format, sign, /*isNan=*/false);
  if (magnitude == 0 && format.specials == Specials::NanIsNegativeZero)
    return 0;
  return sign | magnitude;
}

double decodeScale(uint8_t bits) {
  return bits == 0xff ? kNan : powerOfTwo(bits - 127);
}

} // namespace tilewright::amdgpu::emulator
