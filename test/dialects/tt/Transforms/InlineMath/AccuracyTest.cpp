// Holds every inline function to the bounds in docs/reference/math.md, against
// the interpreter's values. Each test records the largest error that it saw.

#include "core/interpreter/Operations.h"
#include "test/dialects/tt/Transforms/InlineMath/JitFunction.h"

#include <gtest/gtest.h>

#include <random>

namespace tilewright {
namespace {

using tt::MathFunction;
using tt::MathSymbol;
using tt::MathType;

constexpr int kAccuracySamples = 200000;

/// In ulps from the correctly rounded result. Other functions are exact.
double getUlpBound(const MathSymbol &symbol) {
  using enum MathFunction;
  bool isSingle = symbol.width == 32;
  // clang-format off
  switch (symbol.getFunction()) {
  case Exp: case Exp10: case Log: case Log2: case Log10: case Log1p:
  case Rsqrt: case Cbrt: case Hypot: case Pow: case PowInt:
  case Acos:
    return 1;
  case Sin: case Cos: case Sinpi: case Cospi: case Erf:
  case Exp2: case Expm1: case Rcbrt: case Rhypot: case Asin: case Atan:
  case Atan2: case Sinh: case Cosh: case Asinh: case Acosh: case Atanh:
    return 2;
  case Tanh:
    return 3;
  case Tan:
    return 4;
  case Erfc: case Erfcx: case Erfinv: case Erfcinv: case Normcdf:
  case Normcdfinv: case I0: case I1: case J0: case J1: case Y0: case Y1:
    return isSingle ? 1 : 8;
  case Lgamma: case Tgamma:
    return isSingle ? 1 : 10;
  default:
    return 0;
  }
  // clang-format on
}

/// Near the zeros of an oscillating function, the error is measured against
/// the size of the wave and not of the result.
double getErrorScale(MathFunction function, double x) {
  using enum MathFunction;
  if (llvm::is_contained({J0, J1, Y0, Y1}, function) && std::abs(x) > 0.5)
    return 1 / std::sqrt(std::abs(x));
  return function == Lgamma && x < 0 && x > -20 ? std::max(1.0, -x) : 0;
}

std::string getMathTypeName(const MathSymbol &symbol, MathType type) {
  return (type == MathType::Float ? "f" : "i") +
         std::to_string(symbol.getBitWidth(type));
}

JitFunction compileSymbol(const MathSymbol &symbol) {
  std::vector<std::string> types;
  std::vector<std::string> names;
  for (MathType type : symbol.getOperandTypes()) {
    names.push_back("%x" + std::to_string(types.size()));
    types.push_back(getMathTypeName(symbol, type));
  }
  std::string result = getMathTypeName(symbol, symbol.getResultType());
  std::string call = llvm::formatv(
      R"(tt.extern_elementwise {0} {{libname = "", libpath = "", pure = true, symbol = "{1}"} : ({2}) -> {3})",
      llvm::join(names, ", "), symbol.getNvName(), llvm::join(types, ", "),
      result);
  return {call, types, result};
}

template <typename Real, typename Bits>
class AccuracyCheck {
public:
  AccuracyCheck(const MathSymbol &symbol, const JitFunction &function,
                double bound)
      : symbol(symbol), function(function), bound(bound) {}

  void run() {
    checkSpecialValues();
    for (int sample = 0; sample < kAccuracySamples; ++sample)
      check({drawOperand(0), drawOperand(1), drawOperand(2)},
            /*isSpecial=*/false);
    testing::Test::RecordProperty("ulps", std::to_string(worstError));
    EXPECT_LE(worstError, bound) << worstCase;
  }

private:
  using Limits = std::numeric_limits<Real>;
  using Operands = std::array<uint64_t, 3>;

  static uint64_t toBits(Real value) { return std::bit_cast<Bits>(value); }
  static Real toReal(uint64_t bits) {
    return std::bit_cast<Real>(static_cast<Bits>(bits));
  }

  bool isExponent(size_t index) const {
    return index == 1 && symbol.entry->signature.operands[1] == MathType::I32;
  }

  void checkSpecialValues() {
    std::vector<uint64_t> values;
    for (Real value : std::initializer_list<Real>{
             0, 0.5, 1, 2, 3, 2.5, 0x1p31, 0x1p63, Limits::denorm_min(),
             Limits::min(), Limits::max(), Limits::infinity(),
             Limits::quiet_NaN()})
      llvm::append_values(values, toBits(value), toBits(-value));
    std::vector<uint64_t> exponents = {0,          1,          2,         3,
                                       0x7fffffff, 0x80000000, 0xffffffff};
    for (uint64_t x : values)
      for (uint64_t y : isExponent(1) ? exponents : values)
        check({x, y, x}, /*isSpecial=*/true);
  }

  uint64_t drawOperand(size_t index) {
    double unit = std::uniform_real_distribution<double>(-1, 1)(random);
    if (isExponent(index))
      return static_cast<uint32_t>(
          static_cast<int32_t>(unit * (random() % 2 != 0 ? 30 : 2500)));
    constexpr std::array kRanges = {1, 4, 16, 160, 1100};
    double wide = unit * kRanges.at(random() % kRanges.size());
    switch (random() % 8) {
    case 0:
    case 1:
      return static_cast<Bits>(random());
    case 2:
      return toBits(std::round(wide * 2) / 2);
    case 3:
      return toBits(std::round(wide) +
                    std::ldexp(unit, -static_cast<int>(random() % 56)));
    case 4:
      return toBits(std::round(wide) * std::numbers::pi / 2);
    default:
      return toBits(wide);
    }
  }

  double measureError(Real got, Real want, Real x, bool isSpecial) const {
    constexpr double kWrong = std::numeric_limits<double>::infinity();
    if (std::isnan(got) || std::isnan(want))
      return std::isnan(got) && std::isnan(want) ? 0 : kWrong;
    if (got == want)
      return std::signbit(got) == std::signbit(want) ? 0 : kWrong;
    if (isSpecial && std::isinf(want))
      return kWrong;
    // Infinity counts as the value after the largest finite one.
    auto widen = [](Real value) -> long double {
      return std::isinf(value)
                 ? std::copysign(std::ldexp(1.0L, Limits::max_exponent), value)
                 : value;
    };
    double size = std::max<double>(std::abs(want),
                                   getErrorScale(symbol.getFunction(), x));
    int exponent =
        std::ilogb(std::clamp<double>(size, Limits::min(), Limits::max()));
    return static_cast<double>(std::ldexp(std::abs(widen(got) - widen(want)),
                                          Limits::digits - 1 - exponent));
  }

  void check(const Operands &operands, bool isSpecial) {
    uint64_t got = function(operands[0], operands[1], operands[2]);
    uint64_t want = interpreter::evaluateMathFunction(
        symbol,
        llvm::ArrayRef(operands).take_front(symbol.getOperandTypes().size()));
    if (got == want)
      return;
    double error = symbol.getResultType() == MathType::Float
                       ? measureError(toReal(got), toReal(want),
                                      toReal(operands[0]), isSpecial)
                       : std::numeric_limits<double>::infinity();
    if (error <= worstError)
      return;
    worstError = error;
    worstCase = llvm::formatv(
        "for {0:e16} and {1:e16}, got {2:e16} ({3:x}) and not {4:e16} ({5:x})",
        toReal(operands[0]), toReal(operands[1]), toReal(got), got,
        toReal(want), want);
  }

  MathSymbol symbol;
  const JitFunction &function;
  double bound;
  std::mt19937_64 random;
  double worstError = 0;
  std::string worstCase;
};

/// One symbol for each function, signature and width.
std::vector<std::string> listDistinctSymbols() {
  std::set<std::tuple<MathFunction, MathType, unsigned>> seen;
  std::vector<std::string> names;
  for (const tt::MathEntry &entry : tt::getMathLibrary())
    for (unsigned width : {32U, 64U})
      if (entry.hasWidth(width) &&
          seen.emplace(entry.function, entry.signature.result, width).second)
        names.push_back(MathSymbol{&entry, width}.getNvName());
  return names;
}

class MathAccuracy : public testing::TestWithParam<std::string> {};

TEST_P(MathAccuracy, StaysWithinItsBound) {
  MathSymbol symbol = tt::lookupMathSymbol(GetParam()).value();
  JitFunction function = compileSymbol(symbol);
  if (symbol.width == 32)
    AccuracyCheck<float, uint32_t>(symbol, function, getUlpBound(symbol)).run();
  else
    AccuracyCheck<double, uint64_t>(symbol, function, getUlpBound(symbol))
        .run();
}

INSTANTIATE_TEST_SUITE_P(Library, MathAccuracy,
                         testing::ValuesIn(listDistinctSymbols()),
                         [](const auto &info) {
                           return info.param.substr(std::strlen("__nv_"));
                         });

TEST(FastExp, StaysWithinItsBound) {
  JitFunction exp("math.exp %x0 : f32", {"f32"}, "f32");
  AccuracyCheck<float, uint32_t>(tt::lookupMathSymbol("__nv_expf").value(), exp,
                                 6)
      .run();
  EXPECT_EQ(exp(0), std::bit_cast<uint32_t>(1.0F));
  EXPECT_EQ(exp(std::bit_cast<uint32_t>(-INFINITY)), 0U);
}

TEST(PowersOfTwo, AreExactBothWays) {
  JitFunction exp2("math.exp2 %x0 : f32", {"f32"}, "f32");
  JitFunction log2("math.log2 %x0 : f32", {"f32"}, "f32");
  for (int exponent = -149; exponent <= 127; ++exponent) {
    auto log = std::bit_cast<uint32_t>(static_cast<float>(exponent));
    auto power = std::bit_cast<uint32_t>(std::ldexp(1.0F, exponent));
    EXPECT_EQ(exp2(log), power);
    EXPECT_EQ(log2(power), log);
  }
}

void checkSaturation(bool avoidRtz, unsigned width, bool isUnsigned) {
  std::string type = "i" + std::to_string(width);
  JitFunction convert(llvm::formatv("arith.{0} %x0 : f32 to {1}",
                                    isUnsigned ? "fptoui" : "fptosi", type)
                          .str(),
                      {"f32"}, type, avoidRtz);
  for (uint64_t upperHalf = 0; upperHalf <= 0xffff; ++upperHalf) {
    for (uint64_t bits : {upperHalf << 16, (upperHalf << 16) | 0xffff}) {
      llvm::APSInt want(width, isUnsigned);
      bool isExact = false;
      llvm::APFloat(std::bit_cast<float>(static_cast<uint32_t>(bits)))
          .convertToInteger(want, llvm::RoundingMode::TowardZero, &isExact);
      ASSERT_EQ(convert(bits), want.getZExtValue())
          << type << " from " << std::hex << bits;
    }
  }
}

TEST(FloatToInteger, TruncatesAndSaturates) {
  for (bool avoidRtz : {false, true})
    for (unsigned width : {8U, 16U, 32U, 64U})
      for (bool isUnsigned : {false, true})
        checkSaturation(avoidRtz, width, isUnsigned);
}

} // namespace
} // namespace tilewright
