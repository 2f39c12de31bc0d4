#include "core/support/FloatBits.h"

#include "runtime/ScalarType.h"

#include <bit>
#include <cmath>

using namespace llvm;

namespace tilewright {

/// Rounds a number to nearest even. APFloat would take most of the
/// interpreter's time on an fp16 kernel.
template <int FractionBits>
static uint64_t encode16Bits(double value) {
  constexpr uint64_t kMaxExponent = (1 << (15 - FractionBits)) - 1;
  constexpr uint64_t kRebias = 1023 - (kMaxExponent / 2);
  constexpr int kDropped = 52 - FractionBits;
  uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  auto magnitude = std::bit_cast<uint64_t>(std::abs(value));
  if (magnitude >> 52 <= kRebias) {
    // Doubles near this one are as far apart as the denormals.
    constexpr uint64_t kRounder = (kRebias + 1 + kDropped) << 52;
    double sum = std::abs(value) + std::bit_cast<double>(kRounder);
    return sign | (std::bit_cast<uint64_t>(sum) - kRounder);
  }
  uint64_t isOdd = magnitude >> kDropped & 1;
  magnitude += (uint64_t{1} << (kDropped - 1)) - 1 + isOdd;
  return sign | std::min((magnitude - (kRebias << 52)) >> kDropped,
                         kMaxExponent << FractionBits);
}

double decodeFloatBits(uint64_t bits, const fltSemantics &format) {
  if (&format == &APFloat::IEEEsingle())
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (&format == &APFloat::IEEEdouble())
    return std::bit_cast<double>(bits);
  // APFloat is slow, but knows the other formats and keeps a NaN's payload.
  double value = NAN;
  if (&format == &APFloat::IEEEhalf())
    value = decodeElement(bits, ScalarType::Fp16);
  else if (&format == &APFloat::BFloat())
    value = decodeElement(bits, ScalarType::Bf16);
  if (!std::isnan(value))
    return value;
  APInt pattern(APFloat::getSizeInBits(format), bits);
  return APFloat(format, pattern).convertToDouble();
}

uint64_t encodeFloatBits(double value, const fltSemantics &format,
                         RoundingMode rounding) {
  if (&format == &APFloat::IEEEdouble())
    return std::bit_cast<uint64_t>(value);
  if (rounding == RoundingMode::NearestTiesToEven) {
    if (&format == &APFloat::IEEEsingle())
      return std::bit_cast<uint32_t>(static_cast<float>(value));
    if (&format == &APFloat::IEEEhalf() && !std::isnan(value))
      return encode16Bits<10>(value);
    if (&format == &APFloat::BFloat() && !std::isnan(value))
      return encode16Bits<7>(value);
  }

  APFloat result(value);
  bool losesInfo = false;
  result.convert(format, rounding, &losesInfo);
  bool saturates = APFloat::getSizeInBits(format) == 8;
  if (saturates && !result.isFinite() && !std::isnan(value))
    result = APFloat::getLargest(format, /*Negative=*/value < 0);
  return result.bitcastToAPInt().getZExtValue();
}

} // namespace tilewright
