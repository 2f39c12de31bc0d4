// Writes elementwise `arith` and `math` code as C++ formulas:
//
//   Expr x(builder, loc, value);
//   Value result = select(x < 0, 0.5 * x, fma(x, x, 1)).getValue();
//
// An Expr may be a scalar, a vector or a tensor, of floats or of integers. A
// plain number takes the type of the Expr beside it. No operation carries
// fast-math flags, so the rounding is exactly as written.

#pragma once

#include "mlir/IR/Builders.h"

#include <concepts>
#include <variant>

namespace tilewright::inlinemath {

class Expr {
public:
  Expr(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value value)
      : builder(&builder), loc(loc), value(value) {}

  // NOLINTBEGIN(google-explicit-constructor): numbers mix freely in formulas.
  Expr(double number) : literal(number) {}
  Expr(std::integral auto number) : literal(static_cast<int64_t>(number)) {}
  // NOLINTEND(google-explicit-constructor)

  bool isLiteral() const { return !value; }
  mlir::Value getValue() const { return value; }
  mlir::OpBuilder &getBuilder() const { return *builder; }
  mlir::Type getElementType() const;
  bool isFloat() const;
  unsigned getWidth() const;

  /// A float's stored mantissa bits: 23 for f32.
  int getMantissaBits() const;
  /// A float's exponent bias: 127 for f32.
  int getBias() const;

  /// This Expr's shape with another element type.
  mlir::Type getTypeWith(mlir::Type element) const;

  /// `other` itself, or if it is a plain number, a constant of this type.
  Expr like(const Expr &other) const;

  /// Builds a single-result operation at this Expr's place.
  template <typename Op, typename... Arguments>
  Expr build(Arguments... arguments) const {
    return {*builder, loc, Op::create(*builder, loc, arguments...)};
  }

private:
  mlir::OpBuilder *builder = nullptr;
  mlir::LocationAttr loc;
  mlir::Value value;
  std::variant<int64_t, double> literal;
};

// On floats and integers. Integers count as signed, and float comparisons are
// false for NaN, except `!=`.
Expr operator+(const Expr &a, const Expr &b);
Expr operator-(const Expr &a, const Expr &b);
Expr operator*(const Expr &a, const Expr &b);
Expr operator-(const Expr &a);
Expr operator<(const Expr &a, const Expr &b);
Expr operator<=(const Expr &a, const Expr &b);
Expr operator>(const Expr &a, const Expr &b);
Expr operator>=(const Expr &a, const Expr &b);
Expr operator==(const Expr &a, const Expr &b);
Expr operator!=(const Expr &a, const Expr &b);
Expr select(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse);
Expr abs(const Expr &x);
/// These two ignore a NaN operand.
Expr min(const Expr &a, const Expr &b);
Expr max(const Expr &a, const Expr &b);
/// These two keep a NaN in `x`.
Expr atLeast(const Expr &x, const Expr &bound);
Expr atMost(const Expr &x, const Expr &bound);

// On floats.
Expr operator/(const Expr &a, const Expr &b);
Expr fma(const Expr &a, const Expr &b, const Expr &addend);
Expr sqrt(const Expr &x);
Expr floor(const Expr &x);
Expr copysign(const Expr &magnitude, const Expr &sign);
Expr isNan(const Expr &x);

// On integers and conditions. `>>` shifts zeros in.
Expr operator&(const Expr &a, const Expr &b);
Expr operator|(const Expr &a, const Expr &b);
Expr operator^(const Expr &a, const Expr &b);
Expr operator<<(const Expr &a, const Expr &b);
Expr operator>>(const Expr &a, const Expr &b);
Expr shiftRightSigned(const Expr &a, const Expr &b);

/// Reinterprets a float as an integer, and an integer as f32 or f64.
Expr asBits(const Expr &x);
Expr asFloat(const Expr &bits);

/// Rounds a float or a signed integer to f32 or f64.
Expr toFloat(const Expr &x, unsigned width);

/// Truncates or extends an integer.
Expr resizeSigned(const Expr &x, unsigned width);
Expr resizeUnsigned(const Expr &x, unsigned width);

} // namespace tilewright::inlinemath
