#include "core/frontend/python/Number.h"

#include "core/frontend/Limits.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <compare>

using llvm::APFloat;
using llvm::APInt;
using llvm::Expected;
using llvm::StringRef;

namespace tilewright::python {

using frontend::limits::kIntegerBits;

Number Number::ofInt(int64_t value) {
  return {Kind::Int, APInt(64, value, /*isSigned=*/true)};
}

Number Number::ofInt(const APInt &value) {
  return {Kind::Int,
          value.sextOrTrunc(std::max(64U, value.getSignificantBits()))};
}

static std::string removeSeparators(StringRef text) {
  std::string digits = text.trim().lower();
  std::erase(digits, '_');
  return digits;
}

std::optional<Number> Number::parseInt(StringRef text, unsigned radix) {
  std::string cleaned = removeSeparators(text);
  StringRef digits = cleaned;
  bool isNegative = digits.consume_front("-");
  digits.consume_front("+");
  if (radix == 2 || radix == 8 || radix == 16)
    digits.consume_front(radix == 2 ? "0b" : radix == 8 ? "0o" : "0x");
  // LLVM would read a leading zero as octal, which Python 3 forbids.
  if (radix == 0 && digits.size() > 1 && digits[0] == '0' &&
      llvm::all_of(digits, llvm::isDigit) &&
      digits.find_first_not_of('0') != StringRef::npos)
    return std::nullopt;
  APInt value;
  if (digits.size() > kIntegerBits || digits.getAsInteger(radix, value) ||
      value.getActiveBits() >= kIntegerBits)
    return std::nullopt;
  value = value.zext(value.getBitWidth() + 1);
  return ofInt(isNegative ? -value : value);
}

std::optional<Number> Number::parseFloat(StringRef text) {
  std::string cleaned = removeSeparators(text);
  StringRef digits = cleaned;
  double sign = digits.consume_front("-") ? -1 : 1;
  digits.consume_front("+");
  double value = 0;
  if (digits.getAsDouble(value) && digits != "infinity")
    return std::nullopt;
  return ofFloat(std::copysign(digits == "infinity" ? HUGE_VAL : value, sign));
}

std::optional<int64_t> Number::getInt64() const {
  return isFloat() ? std::nullopt : integer.trySExtValue();
}

double Number::toDouble() const {
  if (isFloat())
    return real;
  APFloat value(0.0);
  value.convertFromAPInt(integer, /*IsSigned=*/true,
                         APFloat::rmNearestTiesToEven);
  return value.convertToDouble();
}

std::optional<Number> Number::truncate() const {
  if (!isFloat())
    return ofInt(integer);
  if (!std::isfinite(real))
    return std::nullopt;
  llvm::APSInt value(kIntegerBits, /*isUnsigned=*/false);
  bool isExact = false;
  APFloat(real).convertToInteger(value, APFloat::rmTowardZero, &isExact);
  return ofInt(value);
}

std::string Number::str() const {
  if (isBool())
    return isTrue() ? "True" : "False";
  if (!isFloat())
    return llvm::toString(integer, 10, /*Signed=*/true);
  if (std::isnan(real))
    return "nan";
  double size = std::abs(real);
  bool isFixed = size == 0 || (size >= 1e-4 && size < 1e16);
  std::array<char, 32> buffer{};
  char *end = std::to_chars(buffer.begin(), buffer.end(), real,
                            isFixed ? std::chars_format::fixed
                                    : std::chars_format::scientific)
                  .ptr;
  std::string text(buffer.begin(), end);
  return isFixed && !StringRef(text).contains('.') ? text + ".0" : text;
}

static llvm::Error makeTooLargeError() {
  return llvm::createStringError("the result needs more than " +
                                 llvm::Twine(kIntegerBits) + " bits");
}

static Expected<Number> checkSize(const APInt &value) {
  if (value.getSignificantBits() > kIntegerBits)
    return makeTooLargeError();
  return Number::ofInt(value);
}

static llvm::Error makeOverflowError() {
  return llvm::createStringError("the result is too large for a float");
}

static double divideRoundingDown(double x, double y) {
  double rest = std::fmod(x, y);
  double quotient = (x - rest) / y;
  if (rest != 0 && (rest < 0) != (y < 0))
    quotient -= 1;
  if (quotient == 0)
    return std::copysign(0.0, x / y);
  double whole = std::floor(quotient);
  return quotient - whole > 0.5 ? whole + 1 : whole;
}

/// `x / y`, rounded once even if neither integer is exact as a float.
static Expected<Number> divideInts(const APInt &x, const APInt &y) {
  // Scaled so, the quotient has 64 to 66 bits, which a quad holds exactly. The
  // last tells if any were lost.
  int xShift = static_cast<int>(y.getSignificantBits()) + 64;
  int yShift = static_cast<int>(x.getSignificantBits());
  unsigned width = xShift + yShift + 1;
  APInt quotient;
  APInt rest;
  APInt::udivrem(x.sext(width).abs().shl(xShift),
                 y.sext(width).abs().shl(yShift), quotient, rest);
  if (!rest.isZero())
    quotient.setBit(0);
  APFloat value(APFloat::IEEEquad());
  value.convertFromAPInt(quotient, /*IsSigned=*/false,
                         APFloat::rmNearestTiesToEven);
  value = scalbn(value, yShift - xShift, APFloat::rmNearestTiesToEven);
  bool isInexact = false;
  value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven,
                &isInexact);
  if (value.isInfinity())
    return makeOverflowError();
  if (x.isNegative() != y.isNegative())
    value.changeSign();
  return Number::ofFloat(value.convertToDouble());
}

static Expected<Number> computeOnFloats(Operator op, const Number &left,
                                        const Number &right) {
  double x = left.toDouble();
  double y = right.toDouble();
  if ((!left.isFloat() && std::isinf(x)) || (!right.isFloat() && std::isinf(y)))
    return makeOverflowError();
  switch (op) {
  case Operator::Add:
    return Number::ofFloat(x + y);
  case Operator::Subtract:
    return Number::ofFloat(x - y);
  case Operator::Multiply:
    return Number::ofFloat(x * y);
  case Operator::Divide:
    return Number::ofFloat(x / y);
  case Operator::Power:
    if (x == 0 && y < 0)
      return llvm::createStringError("division by zero");
    if (x < 0 && y != std::floor(y))
      return llvm::createStringError("the result is a complex number");
    if (std::isinf(std::pow(x, y)) && std::isfinite(x) && std::isfinite(y))
      return makeOverflowError();
    return Number::ofFloat(std::pow(x, y));
  case Operator::FloorDivide:
    return Number::ofFloat(divideRoundingDown(x, y));
  case Operator::Modulo: {
    double rest = std::fmod(x, y);
    if (rest != 0 && (rest < 0) != (y < 0))
      rest += y;
    return Number::ofFloat(std::copysign(rest, y));
  }
  default:
    return llvm::createStringError("'" + getSpelling(op) +
                                   "' does not apply to these numbers");
  }
}

static Expected<Number> computeShift(Operator op, const APInt &x,
                                     const APInt &y) {
  if (y.isNegative())
    return llvm::createStringError("the shift count is negative");
  auto count = static_cast<unsigned>(y.getLimitedValue(kIntegerBits));
  if (op == Operator::ShiftRight)
    return Number::ofInt(x.ashr(std::min(count, x.getBitWidth())));
  return checkSize(x.sext(x.getBitWidth() + count).shl(count));
}

static Expected<Number> computePower(const APInt &base, const APInt &exponent) {
  APInt result(64, 1);
  for (unsigned bit = exponent.getActiveBits(); bit-- > 0;) {
    unsigned width = (2 * result.getSignificantBits()) + base.getBitWidth();
    result = result.sextOrTrunc(width);
    result *= APInt(result);
    if (exponent[bit])
      result *= base.sext(width);
    if (result.getSignificantBits() > kIntegerBits)
      return makeTooLargeError();
  }
  return Number::ofInt(result);
}

static Expected<Number> computeOnInts(Operator op, const Number &left,
                                      const Number &right) {
  // Wide enough for any sum, product or quotient.
  unsigned width = std::max(64U, left.getInt().getSignificantBits() +
                                     right.getInt().getSignificantBits());
  APInt x = left.getInt().sextOrTrunc(width);
  APInt y = right.getInt().sextOrTrunc(width);
  auto bitwise = [&](const APInt &bits) {
    return left.isBool() && right.isBool() ? Number::ofBool(!bits.isZero())
                                           : Number::ofInt(bits);
  };
  auto quotient = [&] {
    return llvm::APIntOps::RoundingSDiv(x, y, APInt::Rounding::DOWN);
  };
  switch (op) {
  case Operator::Add:
    return checkSize(x + y);
  case Operator::Subtract:
    return checkSize(x - y);
  case Operator::Multiply:
    return checkSize(x * y);
  case Operator::Divide:
    return divideInts(x, y);
  case Operator::FloorDivide:
    return checkSize(quotient());
  case Operator::Modulo:
    return Number::ofInt(x - (quotient() * y));
  case Operator::BitAnd:
    return bitwise(x & y);
  case Operator::BitOr:
    return bitwise(x | y);
  case Operator::BitXor:
    return bitwise(x ^ y);
  case Operator::ShiftLeft:
  case Operator::ShiftRight:
    return computeShift(op, x, y);
  default:
    if (op == Operator::Power && !y.isNegative())
      return computePower(x, y);
    return computeOnFloats(op, left, right);
  }
}

/// Exact, even between a float and an integer that no float equals.
static std::partial_ordering orderNumbers(const Number &left,
                                          const Number &right) {
  if (left.isFloat() || right.isFloat()) {
    std::partial_ordering order = left.toDouble() <=> right.toDouble();
    if (std::is_neq(order) || (left.isFloat() && right.isFloat()))
      return order;
  }
  std::optional<Number> x = left.truncate();
  std::optional<Number> y = right.truncate();
  if (!x || !y)
    return x ? 0.0 <=> right.toDouble() : left.toDouble() <=> 0.0;
  return llvm::APSInt::compareValues(llvm::APSInt(x->getInt(), false),
                                     llvm::APSInt(y->getInt(), false)) <=> 0;
}

static bool compareNumbers(Operator op, const Number &left,
                           const Number &right) {
  std::partial_ordering order = orderNumbers(left, right);
  switch (op) {
  case Operator::Equal:
    return std::is_eq(order);
  case Operator::NotEqual:
    return std::is_neq(order);
  case Operator::Less:
    return std::is_lt(order);
  case Operator::LessEqual:
    return std::is_lteq(order);
  case Operator::Greater:
    return std::is_gt(order);
  default:
    return std::is_gteq(order);
  }
}

Expected<Number> compute(Operator op, const Number &left, const Number &right) {
  if (isComparison(op))
    return Number::ofBool(compareNumbers(op, left, right));
  bool divides = op == Operator::Divide || op == Operator::FloorDivide ||
                 op == Operator::Modulo;
  if (divides && !right.isTrue())
    return llvm::createStringError("division by zero");
  if (left.isFloat() || right.isFloat())
    return computeOnFloats(op, left, right);
  return computeOnInts(op, left, right);
}

} // namespace tilewright::python
