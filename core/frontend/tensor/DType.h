#pragma once

#include "dialects/tt/IR/ScalarTypes.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdint>
#include <optional>

namespace tilewright::frontend {

/// An element type of the language: a `ScalarType`, a pointer, or one of two
/// types that no value may have, `void` and `fp8e4b15`. `int1` is unsigned.
class DType {
public:
  /// `void`.
  DType() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): every scalar is a dtype.
  DType(ScalarType scalar) : element(&getInfo(scalar)) {}
  /// Accepts `int32` and a signature's `i32`, with a `*` for each pointer.
  static std::optional<DType> parse(llvm::StringRef name);

  bool operator==(const DType &) const = default;

  bool equalsIgnoringSign(DType other) const {
    return *this == other ||
           (isInt() && other.isInt() && getBitWidth() == other.getBitWidth());
  }

  bool isVoid() const { return *this == DType(); }
  bool isPointer() const { return indirections > 0; }
  bool isBool() const { return *this == ScalarType::I1; }
  bool isInt() const { return isNumber() && !element->isFloat(); }
  bool isSigned() const { return isNumber() && element->isSignedInteger(); }
  bool isFloat() const { return isNumber() && element->isFloat(); }
  bool isFp8() const { return isFloat() && element->bits == 8; }
  unsigned getBitWidth() const;
  /// These two are for floats only.
  unsigned getMantissaBits() const { return element->mantissaBits; }
  int getExponentBias() const { return element->bias; }

  DType getPointerTo() const;
  DType getPointee() const;

  /// Null for `void` and `fp8e4b15`.
  mlir::Type getIrType(mlir::MLIRContext *context) const;

  friend llvm::raw_ostream &operator<<(llvm::raw_ostream &os, DType dtype);

private:
  bool isNumber() const { return element && !isPointer(); }

  /// Null for `void`.
  const ScalarTypeInfo *element = nullptr;
  uint8_t indirections = 0;
};

} // namespace tilewright::frontend
