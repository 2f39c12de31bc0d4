#include "backends/amdgpu/Emulator/Floats.h"

#include "llvm/ADT/APFloat.h"

#include "gtest/gtest.h"

#include <cmath>

namespace tilewright::amdgpu::emulator {
namespace {

using llvm::APFloat;

struct KnownFormat {
  FloatFormat format;
  const llvm::fltSemantics &semantics;
};

std::vector<KnownFormat> knownFormats() {
  return {{kF16, APFloat::IEEEhalf()},
          {kBf16, APFloat::BFloat()},
          {kFp8, APFloat::Float8E4M3FN()},
          {kBf8, APFloat::Float8E5M2()},
          {kFp8Fnuz, APFloat::Float8E4M3FNUZ()},
          {kBf8Fnuz, APFloat::Float8E5M2FNUZ()},
          {kFp6, APFloat::Float6E2M3FN()},
          {kBf6, APFloat::Float6E3M2FN()},
          {kFp4, APFloat::Float4E2M1FN()}};
}

uint32_t roundWithLLVM(double value, const llvm::fltSemantics &semantics,
                       APFloat::roundingMode mode) {
  APFloat number(value);
  bool losesInfo = false;
  number.convert(semantics, mode, &losesInfo);
  return number.bitcastToAPInt().getZExtValue();
}

TEST(EmulatorFloats, DecodeEveryValueAsLLVMDoes) {
  for (const auto &[format, semantics] : knownFormats()) {
    for (uint32_t bits = 0; bits < 2 * format.signBit(); ++bits) {
      APFloat expected(semantics, llvm::APInt(format.width(), bits));
      double value = decodeFloat(format, bits);
      if (expected.isNaN())
        ASSERT_TRUE(std::isnan(value)) << bits;
      else
        ASSERT_EQ(value, expected.convertToDouble()) << bits;
    }
  }
}

TEST(EmulatorFloats, RoundAroundEveryTieAsLLVMDoes) {
  for (const auto &[format, semantics] : knownFormats()) {
    for (uint32_t bits = 1; bits < format.signBit(); ++bits) {
      double below = decodeFloat(format, bits - 1);
      double above = decodeFloat(format, bits);
      if (!std::isfinite(above))
        break;
      double tie = (below + above) / 2;
      for (double value : {tie, -tie, std::nextafter(tie, above),
                           std::nextafter(tie, below), above}) {
        ASSERT_EQ(
            encodeFloat(format, value),
            roundWithLLVM(value, semantics, APFloat::rmNearestTiesToEven));
        ASSERT_EQ(encodeFloat(format, value, Rounding::TowardZero),
                  roundWithLLVM(value, semantics, APFloat::rmTowardZero));
      }
    }
  }
}

TEST(EmulatorFloats, OverflowDependsOnFormatAndMode) {
  EXPECT_EQ(encodeFloat(kF16, -65520), 0xfc00U);
  EXPECT_EQ(encodeFloat(kF16, -65520, Rounding::Saturating), 0xfbffU);
  EXPECT_EQ(encodeFloat(kF16, HUGE_VAL, Rounding::Saturating), 0x7c00U);
  EXPECT_EQ(encodeFloat(kFp8, 1e300), 0x7fU);
  EXPECT_EQ(encodeFloat(kFp8Fnuz, 1e300), 0x80U);
}

} // namespace
} // namespace tilewright::amdgpu::emulator
