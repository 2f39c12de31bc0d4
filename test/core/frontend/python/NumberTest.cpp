#include "core/frontend/python/Number.h"

#include "gtest/gtest.h"

namespace tilewright::python {
namespace {

using enum Operator;

Number readNumber(llvm::StringRef text) {
  if (text == "True" || text == "False")
    return Number::ofBool(text == "True");
  std::optional<Number> integer = Number::parseInt(text, 0);
  return integer ? *integer : Number::parseFloat(text).value();
}

/// The result as Python prints it, or the error.
std::string calculate(llvm::StringRef left, Operator op,
                      llvm::StringRef right) {
  llvm::Expected<Number> result =
      compute(op, readNumber(left), readNumber(right));
  return result ? result->str() : llvm::toString(result.takeError());
}

TEST(PythonNumber, DivisionRoundsDown) {
  EXPECT_EQ(calculate("-7", FloorDivide, "2"), "-4");
  EXPECT_EQ(calculate("-7", Modulo, "2"), "1");
  EXPECT_EQ(calculate("7", Modulo, "-2"), "-1");
  EXPECT_EQ(calculate("-7.5", FloorDivide, "2"), "-4.0");
  EXPECT_EQ(calculate("-7.5", Modulo, "2"), "0.5");
  EXPECT_EQ(calculate("1", Divide, "8"), "0.125");
  EXPECT_EQ(calculate("1", Modulo, "0"), "division by zero");
}

TEST(PythonNumber, QuotientsOfIntegersRoundOnce) {
  EXPECT_EQ(
      calculate("1000000000000000000000000000000", Divide, "1000000000000001"),
      "999999999999999.0");
  EXPECT_EQ(calculate("9007199254740993", Divide, "1"), "9007199254740992.0");
  EXPECT_EQ(calculate("0x200000000000010000000000000000000000001", Divide,
                      "0x10000000000000000000000000"),
            "9007199254740994.0");
  EXPECT_EQ(calculate("-1", Divide, "3"), "-0.3333333333333333");
  EXPECT_EQ(calculate("0", Divide, "-5"), "-0.0");
  std::string huge = "1" + std::string(320, '0');
  EXPECT_EQ(calculate("1", Divide, huge), "1e-320");
  EXPECT_EQ(calculate(huge, Divide, "1"),
            "the result is too large for a float");
}

TEST(PythonNumber, IntegersDoNotWrap) {
  EXPECT_EQ(calculate("9223372036854775807", Add, "1"), "9223372036854775808");
  EXPECT_EQ(calculate("-9223372036854775808", FloorDivide, "-1"),
            "9223372036854775808");
  EXPECT_EQ(calculate("2", Power, "127"),
            "170141183460469231731687303715884105728");
  EXPECT_EQ(calculate("-3", Power, "3"), "-27");
  EXPECT_EQ(calculate("1", ShiftLeft, "64"), "18446744073709551616");
  EXPECT_EQ(calculate("-1", ShiftRight, "100000"), "-1");
  EXPECT_EQ(calculate("-1", BitAnd, "0xFFFF_FFFF_FFFF_FFFF"),
            "18446744073709551615");
  EXPECT_EQ(calculate("9", Power, "999999999999"),
            "the result needs more than 4096 bits");
  EXPECT_EQ(calculate("1", ShiftLeft, "999999999999"),
            "the result needs more than 4096 bits");
}

TEST(PythonNumber, KeepsKinds) {
  EXPECT_EQ(calculate("True", BitAnd, "False"), "False");
  EXPECT_EQ(calculate("True", Add, "True"), "2");
  EXPECT_EQ(calculate("2", Power, "-1"), "0.5");
  EXPECT_EQ(calculate("1", Equal, "1.0"), "True");
  EXPECT_EQ(calculate("nan", NotEqual, "nan"), "True");
  EXPECT_EQ(calculate("1.5", BitOr, "1"),
            "'|' does not apply to these numbers");
}

TEST(PythonNumber, ReadsAndPrintsAsPython) {
  for (const char *text : {"0.1", "1e-05", "100000.0", "1e+16", "-0.0", "-inf"})
    EXPECT_EQ(readNumber(text).str(), text);
  EXPECT_EQ(readNumber("0b101").str(), "5");
  EXPECT_EQ(readNumber("0o17").str(), "15");
  EXPECT_EQ(readNumber("-Infinity").str(), "-inf");
  EXPECT_EQ(readNumber("-2.9").truncate()->str(), "-2");
  EXPECT_FALSE(Number::parseInt("017", 0));
}

} // namespace
} // namespace tilewright::python
