#include "core/interpreter/Operations.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

namespace tilewright::interpreter {
namespace {

using tt::MathFunction;
using Extended = long double;

constexpr Extended kExtendedPi = std::numbers::pi_v<Extended>;
constexpr Extended kExtendedSqrt2 = std::numbers::sqrt2_v<Extended>;
constexpr Extended kInverseSqrtPi = std::numbers::inv_sqrtpi_v<Extended>;
constexpr Extended kExtendedEpsilon = std::numeric_limits<Extended>::epsilon();
constexpr Extended kExtendedInf = std::numeric_limits<Extended>::infinity();
constexpr Extended kExtendedNan = std::numeric_limits<Extended>::quiet_NaN();

Extended referenceSinPi(Extended x) {
  Extended turn = std::remainder(x, 2.0L);
  if (std::abs(turn) > 0.5L)
    turn = std::copysign(1.0L, turn) - turn;
  return turn == 0 ? std::copysign(0.0L, x) : std::sin(kExtendedPi * turn);
}

Extended referenceCosPi(Extended x) {
  return std::sin(kExtendedPi * (0.5L - std::abs(std::remainder(x, 2.0L))));
}

/// glibc's powl is wrong for an infinite base and the exponent -2^63.
Extended referencePow(Extended x, Extended y) {
  if (std::isinf(x))
    return std::pow(static_cast<double>(x), static_cast<double>(y));
  return std::pow(x, y);
}

Extended referenceErfcx(Extended x) {
  if (x < -30)
    return kExtendedInf;
  if (!(x > 10)) {
    Extended square = x * x;
    return std::exp(square) * (1 + std::fma(x, x, -square)) * std::erfc(x);
  }
  // The asymptotic series, whose terms fall below epsilon long before they
  // start to grow.
  Extended sum = 1;
  Extended term = 1;
  for (int k = 1; std::abs(term) > kExtendedEpsilon; ++k) {
    term *= (1 - 2 * k) / (2 * x * x);
    sum += term;
  }
  return sum * kInverseSqrtPi / x;
}

constexpr int kNewtonSteps = 12;

/// Solves erf(x) = y for |y| <= 1/2.
Extended solveErf(Extended y) {
  Extended x = y;
  for (int step = 0; step < kNewtonSteps && y != 0; ++step)
    x -= (std::erf(x) - y) * std::exp(x * x) / (2 * kInverseSqrtPi);
  return x;
}

/// Solves erfc(x) = y for y <= 1/2, on logarithms, where the curve is concave.
Extended solveErfc(Extended y) {
  if (y == 0)
    return kExtendedInf;
  Extended x = std::sqrt(-std::log(y));
  for (int step = 0; step < kNewtonSteps; ++step)
    x += std::log(std::erfc(x) / y) * referenceErfcx(x) / (2 * kInverseSqrtPi);
  return x;
}

Extended referenceErfinv(Extended y) {
  if (std::abs(y) <= 0.5L)
    return solveErf(y);
  return std::copysign(solveErfc(1 - std::abs(y)), y);
}

Extended referenceErfcinv(Extended y) {
  return y <= 0.5L ? solveErfc(y) : referenceErfinv(1 - y);
}

/// The modified Bessel function of order 0 or 1, by its power series. All terms
/// have one sign, so nothing cancels.
Extended referenceBesselI(int order, Extended x) {
  constexpr Extended kOverflowsDouble = 720;
  if (std::abs(x) > kOverflowsDouble)
    return order == 0 ? kExtendedInf : std::copysign(kExtendedInf, x);
  Extended term = order == 0 ? 1 : x / 2;
  Extended sum = term;
  for (int k = 1; std::abs(term) > kExtendedEpsilon * std::abs(sum); ++k) {
    term *= x * x / (4 * k * (k + order));
    sum += term;
  }
  return std::isnan(x) ? x : sum;
}

Extended evaluateTranscendental(MathFunction function, Extended x, Extended y) {
  using enum MathFunction;
  int ignoredSign = 0;
  // clang-format off
  switch (function) {
  case Exp: return std::exp(x);
  case Exp2: return std::exp2(x);
  case Exp10: return std::pow(10.0L, x);
  case Expm1: return std::expm1(x);
  case Log: return std::log(x);
  case Log2: return std::log2(x);
  case Log10: return std::log10(x);
  case Log1p: return std::log1p(x);
  case Rsqrt: return 1 / std::sqrt(x);
  case Cbrt: return std::cbrt(x);
  case Rcbrt: return 1 / std::cbrt(x);
  case Pow: return referencePow(x, y);
  case Hypot: return std::hypot(x, y);
  case Rhypot: return 1 / std::hypot(x, y);
  case Sin: return std::sin(x);
  case Cos: return std::cos(x);
  case Tan: return std::tan(x);
  case Sinpi: return referenceSinPi(x);
  case Cospi: return referenceCosPi(x);
  case Asin: return std::asin(x);
  case Acos: return std::acos(x);
  case Atan: return std::atan(x);
  case Atan2: return std::atan2(x, y);
  case Sinh: return std::sinh(x);
  case Cosh: return std::cosh(x);
  case Tanh: return std::tanh(x);
  case Asinh: return std::asinh(x);
  case Acosh: return std::acosh(x);
  case Atanh: return std::atanh(x);
  case Erf: return std::erf(x);
  case Erfc: return std::erfc(x);
  case Erfcx: return referenceErfcx(x);
  case Erfinv: return referenceErfinv(x);
  case Erfcinv: return referenceErfcinv(x);
  case Normcdf: return std::erfc(-x / kExtendedSqrt2) / 2;
  case Normcdfinv: return 0 - kExtendedSqrt2 * referenceErfcinv(2 * x);
  case Lgamma: return ::lgammal_r(x, &ignoredSign);
  case Tgamma: return std::tgamma(x);
  case J0: return ::j0l(x);
  case J1: return ::j1l(x);
  case Y0: return x < 0 ? kExtendedNan : ::y0l(x);
  case Y1: return x < 0 ? kExtendedNan : ::y1l(x);
  case I0: return referenceBesselI(0, x);
  case I1: return referenceBesselI(1, x);
  default: llvm_unreachable("not a transcendental function");
  }
  // clang-format on
}

/// Functions from floats to a float. Those that must be correctly rounded are
/// computed in the type itself, since rounding twice could differ.
template <typename Real>
Real evaluateRealFunction(MathFunction function, Real x, Real y, Real z) {
  using enum MathFunction;
  // clang-format off
  switch (function) {
  case Add: return x + y;
  case Sub: return x - y;
  case Mul: return x * y;
  case Div: return x / y;
  case Reciprocal: return 1 / x;
  case Fma: return std::fma(x, y, z);
  case Sqrt: return std::sqrt(x);
  case Floor: return std::floor(x);
  case Ceil: return std::ceil(x);
  case Trunc: return std::trunc(x);
  case Round: return std::round(x);
  case Rint: return std::nearbyint(x);
  case Fmod: return std::fmod(x, y);
  case Remainder: return std::remainder(x, y);
  case Abs: return std::abs(x);
  case Copysign: return std::copysign(x, y);
  case Nextafter: return std::nextafter(x, y);
  case Fdim: return std::fdim(x, y);
  case Logb: return std::logb(x);
  case Saturate: return x > 0 ? std::min(x, Real{1}) : 0;
  default: return static_cast<Real>(evaluateTranscendental(function, x, y));
  }
  // clang-format on
}

int64_t saturateToInteger(double integral, unsigned width) {
  if (std::isnan(integral))
    return 0;
  double limit = std::ldexp(1.0, static_cast<int>(width) - 1);
  if (integral >= limit)
    return llvm::maxIntN(width);
  return static_cast<int64_t>(std::max(integral, -limit));
}

/// The device libraries' values: C leaves those for 0 and NaN open.
int64_t referenceIlogb(double x) {
  if (x == 0)
    return std::numeric_limits<int32_t>::min();
  return std::isfinite(x) ? std::ilogb(x) : std::numeric_limits<int32_t>::max();
}

int64_t evaluateFloatToInteger(MathFunction function, double x,
                               unsigned width) {
  using enum MathFunction;
  // clang-format off
  switch (function) {
  case RintToInt: return saturateToInteger(std::nearbyint(x), width);
  case RoundToInt: return saturateToInteger(std::round(x), width);
  case TruncToInt: return saturateToInteger(std::trunc(x), width);
  case FloorToInt: return saturateToInteger(std::floor(x), width);
  case CeilToInt: return saturateToInteger(std::ceil(x), width);
  case Ilogb: return referenceIlogb(x);
  case Signbit: return std::signbit(x) ? 1 : 0;
  case IsNan: return std::isnan(x) ? 1 : 0;
  case IsInf: return std::isinf(x) ? 1 : 0;
  case IsFinite: return std::isfinite(x) ? 1 : 0;
  default: llvm_unreachable("not a function from a float to an integer");
  }
  // clang-format on
}

template <typename Bits>
Bits evaluateIntegerFunction(MathFunction function, Bits x) {
  using enum MathFunction;
  // clang-format off
  switch (function) {
  case AbsInt: return std::countl_one(x) > 0 ? 0 - x : x;
  case ReverseBits: return llvm::reverseBits(x);
  case CountLeadingZeros: return std::countl_zero(x);
  case CountOnes: return std::popcount(x);
  case FindFirstSet: return x == 0 ? 0 : std::countr_zero(x) + 1;
  default: llvm_unreachable("not a function of an integer");
  }
  // clang-format on
}

template <typename Real, typename Bits>
uint64_t evaluateAtWidth(const tt::MathSymbol &symbol,
                         llvm::ArrayRef<uint64_t> operandBits) {
  auto bits = [&](size_t index) {
    return static_cast<Bits>(index < operandBits.size() ? operandBits[index]
                                                        : 0);
  };
  auto real = [&](size_t index) { return std::bit_cast<Real>(bits(index)); };

  MathFunction function = symbol.getFunction();
  if (function == MathFunction::Bitcast)
    return bits(0);
  if (symbol.getOperandTypes().front() == tt::MathType::Int)
    return evaluateIntegerFunction(function, bits(0));
  if (symbol.getResultType() != tt::MathType::Float) {
    unsigned width = symbol.getBitWidth(symbol.getResultType());
    return evaluateFloatToInteger(function, real(0), width) &
           llvm::maskTrailingOnes<uint64_t>(width);
  }

  auto exponent = static_cast<int32_t>(bits(1));
  if (function == MathFunction::Ldexp)
    return std::bit_cast<Bits>(std::ldexp(real(0), exponent));
  if (function == MathFunction::PowInt)
    return std::bit_cast<Bits>(static_cast<Real>(
        evaluateTranscendental(MathFunction::Pow, real(0), exponent)));
  return std::bit_cast<Bits>(
      evaluateRealFunction(function, real(0), real(1), real(2)));
}

} // namespace

uint64_t evaluateMathFunction(const tt::MathSymbol &symbol,
                              llvm::ArrayRef<uint64_t> operandBits) {
  if (symbol.width == 32)
    return evaluateAtWidth<float, uint32_t>(symbol, operandBits);
  return evaluateAtWidth<double, uint64_t>(symbol, operandBits);
}

} // namespace tilewright::interpreter
