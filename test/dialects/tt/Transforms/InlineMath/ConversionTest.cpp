// Compares the software conversions with APFloat: every code is decoded, and
// every value and midpoint is encoded, with its neighbours on each side.

#include "test/dialects/tt/Transforms/InlineMath/JitFunction.h"

#include <gtest/gtest.h>

namespace tilewright {
namespace {

using llvm::APFloat;
using llvm::RoundingMode;

struct NamedFormat {
  std::string name;
  const llvm::fltSemantics *semantics;

  unsigned getWidth() const { return APFloat::getSizeInBits(*semantics); }
  APFloat decode(uint64_t bits) const {
    return {*semantics, llvm::APInt(getWidth(), bits)};
  }

  APFloat round(APFloat value, RoundingMode rounding) const {
    bool isInexact = false;
    APFloat largest = APFloat::getLargest(*semantics, value.isNegative());
    if (getWidth() == 8 &&
        std::abs(value.convertToDouble()) > std::abs(largest.convertToDouble()))
      return largest;
    value.convert(*semantics, rounding, &isInexact);
    return value;
  }

  bool matches(uint64_t bits, const APFloat &want) const {
    return want.isNaN() ? decode(bits).isNaN()
                        : decode(bits).bitwiseIsEqual(want);
  }
};

NamedFormat getSingleFormat() { return {"f32", &APFloat::IEEEsingle()}; }
NamedFormat getDoubleFormat() { return {"f64", &APFloat::IEEEdouble()}; }

JitFunction compileConversion(const NamedFormat &from, const NamedFormat &to,
                              RoundingMode rounding) {
  std::string mode = rounding == RoundingMode::TowardZero ? ", rounding = rtz"
                                                          : ", rounding = rtne";
  std::string text = llvm::formatv("tt.fp_to_fp %x0{0} : {1} -> {2}",
                                   to.getWidth() > from.getWidth() ? "" : mode,
                                   from.name, to.name);
  return {text, {from.name}, to.name};
}

std::vector<APFloat> listHardValues(const NamedFormat &format,
                                    const NamedFormat &source) {
  std::vector<APFloat> values;
  auto addWithNeighbours = [&](double number) {
    APFloat value =
        source.round(APFloat(number), RoundingMode::NearestTiesToEven);
    value.next(/*nextDown=*/true);
    for (int step = 0; step < 3; ++step, value.next(/*nextDown=*/false))
      llvm::append_values(values, value, -value);
  };
  for (double special : {1e30, double{INFINITY}, double{NAN}})
    addWithNeighbours(special);
  double previous = 0;
  for (uint64_t code = 1; code < uint64_t{1} << (format.getWidth() - 1) &&
                          format.decode(code).isFinite();
       ++code) {
    double value = format.decode(code).convertToDouble();
    double halfStep = (value - previous) / 2;
    for (double number : {previous, value - halfStep, value, value + halfStep})
      addWithNeighbours(number);
    previous = value;
  }
  return values;
}

class SmallFloatConversion : public testing::TestWithParam<NamedFormat> {};

TEST_P(SmallFloatConversion, DecodesEveryCode) {
  const NamedFormat &format = GetParam();
  NamedFormat single = getSingleFormat();
  JitFunction decode =
      compileConversion(format, single, RoundingMode::NearestTiesToEven);
  for (uint64_t code = 0; code < uint64_t{1} << format.getWidth(); ++code) {
    APFloat want =
        single.round(format.decode(code), RoundingMode::NearestTiesToEven);
    ASSERT_TRUE(single.matches(decode(code), want)) << std::hex << code;
  }
}

TEST_P(SmallFloatConversion, RoundsOnce) {
  const NamedFormat &format = GetParam();
  for (const NamedFormat &source : {getSingleFormat(), getDoubleFormat()}) {
    std::vector<APFloat> values = listHardValues(format, source);
    for (RoundingMode rounding :
         {RoundingMode::NearestTiesToEven, RoundingMode::TowardZero}) {
      JitFunction encode = compileConversion(source, format, rounding);
      for (const APFloat &value : values) {
        uint64_t bits = value.bitcastToAPInt().getZExtValue();
        ASSERT_TRUE(format.matches(encode(bits), format.round(value, rounding)))
            << std::hex << bits << " gave " << encode(bits) << " under "
            << spell(rounding).str();
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Formats, SmallFloatConversion,
    testing::Values(NamedFormat{"f16", &APFloat::IEEEhalf()},
                    NamedFormat{"bf16", &APFloat::BFloat()},
                    NamedFormat{"f8E4M3FN", &APFloat::Float8E4M3FN()},
                    NamedFormat{"f8E5M2", &APFloat::Float8E5M2()},
                    NamedFormat{"f8E4M3FNUZ", &APFloat::Float8E4M3FNUZ()},
                    NamedFormat{"f8E5M2FNUZ", &APFloat::Float8E5M2FNUZ()}),
    [](const auto &info) { return info.param.name; });

TEST(DoubleToSingle, RoundsTowardsZero) {
  NamedFormat single = getSingleFormat();
  JitFunction encode =
      compileConversion(getDoubleFormat(), single, RoundingMode::TowardZero);
  for (double value : {0.1, -0.1, 1.0, 1 - 1e-12, 1e-42, -1e-50, 1e300,
                       double{INFINITY}, double{NAN}})
    EXPECT_TRUE(
        single.matches(encode(std::bit_cast<uint64_t>(value)),
                       single.round(APFloat(value), RoundingMode::TowardZero)))
        << value;
}

} // namespace
} // namespace tilewright
