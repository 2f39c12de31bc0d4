// Floating-point formats narrower than fp32, as the hardware converts them.
// APFloat knows the same formats, but is too slow for every lane of every wave.
#pragma once

#include <cstdint>

namespace tilewright::amdgpu::emulator {

struct FloatFormat {
  enum class Specials : uint8_t {
    /// The largest exponent holds infinity and NaN.
    Ieee,
    /// No infinity; all ones is NaN.
    NanOnly,
    /// No infinity; what would be -0 is NaN.
    NanIsNegativeZero,
    None,
  };

  unsigned exponentBits;
  unsigned mantissaBits;
  int bias;
  Specials specials;

  constexpr unsigned width() const { return 1 + exponentBits + mantissaBits; }
  constexpr uint32_t signBit() const { return 1U << (width() - 1); }
};

inline constexpr FloatFormat kF16{5, 10, 15, FloatFormat::Specials::Ieee};
inline constexpr FloatFormat kBf16{8, 7, 127, FloatFormat::Specials::Ieee};
inline constexpr FloatFormat kFp8{4, 3, 7, FloatFormat::Specials::NanOnly};
inline constexpr FloatFormat kBf8{5, 2, 15, FloatFormat::Specials::Ieee};
inline constexpr FloatFormat kFp8Fnuz{4, 3, 8,
                                      FloatFormat::Specials::NanIsNegativeZero};
inline constexpr FloatFormat kBf8Fnuz{5, 2, 16,
                                      FloatFormat::Specials::NanIsNegativeZero};
inline constexpr FloatFormat kFp6{2, 3, 1, FloatFormat::Specials::None};
inline constexpr FloatFormat kBf6{3, 2, 3, FloatFormat::Specials::None};
inline constexpr FloatFormat kFp4{2, 1, 1, FloatFormat::Specials::None};

/// Exact. Bits above the format's width are ignored.
double decodeFloat(const FloatFormat &format, uint32_t bits);

enum class Rounding : uint8_t {
  /// As the host's rounding mode says, which follows the wave's.
  Current,
  /// The same, but a finite value that is too large becomes the largest one.
  Saturating,
  TowardZero,
};

uint32_t encodeFloat(const FloatFormat &format, double value,
                     Rounding rounding = Rounding::Current);

/// The value of an E8M0 scale: a power of two, or NaN.
double decodeScale(uint8_t bits);

} // namespace tilewright::amdgpu::emulator
