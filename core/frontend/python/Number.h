#pragma once

#include "core/frontend/python/Ast.h"

#include "llvm/ADT/APInt.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace tilewright::python {

/// A Python `bool`, `int` or `float`. Integers do not wrap, and their division
/// rounds down: `-7 // 2` is -4 here, but -3 on a tensor.
class Number {
public:
  Number() = default;
  static Number ofBool(bool value) { return {Kind::Bool, {64, value}}; }
  static Number ofInt(int64_t value);
  /// Reads `value` as signed.
  static Number ofInt(const llvm::APInt &value);
  static Number ofFloat(double value) { return {Kind::Float, {64, 0}, value}; }
  /// `radix` 0 takes the radix from a prefix such as `0x`.
  static std::optional<Number> parseInt(llvm::StringRef text, unsigned radix);
  static std::optional<Number> parseFloat(llvm::StringRef text);

  bool isBool() const { return kind == Kind::Bool; }
  bool isFloat() const { return kind == Kind::Float; }
  bool isTrue() const { return isFloat() ? real != 0 : !integer.isZero(); }
  /// The value of a `bool` or `int`, signed and at least 64 bits wide.
  const llvm::APInt &getInt() const { return integer; }
  /// Empty for floats and for integers that need more bits.
  std::optional<int64_t> getInt64() const;
  double toDouble() const;
  /// Python's `int(x)`; empty for NaN and infinity.
  std::optional<Number> truncate() const;
  /// Python's `repr(x)`.
  std::string str() const;

private:
  enum class Kind : uint8_t { Bool, Int, Float };

  Number(Kind kind, llvm::APInt integer, double real = 0)
      : kind(kind), integer(std::move(integer)), real(real) {}

  Kind kind = Kind::Int;
  llvm::APInt integer{64, 0};
  double real = 0;
};

/// Applies an arithmetic, bitwise or comparison operator.
llvm::Expected<Number> compute(Operator op, const Number &left,
                               const Number &right);

} // namespace tilewright::python
