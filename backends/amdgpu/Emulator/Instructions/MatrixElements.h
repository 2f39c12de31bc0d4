// Converts the registers of a matrix operand to doubles and back. A double
// holds every element type exactly, and every sum of int8 products.
#pragma once

#include "backends/amdgpu/Emulator/Floats.h"
#include "backends/amdgpu/Emulator/Instructions/Builder.h"

namespace tilewright::amdgpu::emulator {

struct MatrixElement {
  enum class Kind : uint8_t { Narrow, F32, Xf32, F64, Signed, Unsigned };

  Kind kind = Kind::F32;
  unsigned width = 32;
  /// For `Narrow`.
  const FloatFormat *format = nullptr;

  static MatrixElement of(const FloatFormat &format) {
    return {.kind = Kind::Narrow, .width = format.width(), .format = &format};
  }
  /// From a part of a mnemonic, such as "bf16" or "iu8".
  static std::optional<MatrixElement> named(llvm::StringRef name,
                                            const Hardware &hardware);

  bool isInteger() const {
    return kind == Kind::Signed || kind == Kind::Unsigned;
  }
};

/// Element `e` of lane `l` is at `e * kMostLanes + l`. Elements count from the
/// lowest bits of the first register.
using UnpackedOperand = std::array<double, 32 * kMostLanes>;

/// A constant fills every register.
void unpackMatrixOperand(Wave &wave, const Value &operand,
                         MatrixElement element, unsigned count,
                         UnpackedOperand &values);

/// Writes the elements `first`, `first + step`... below `count`.
void packMatrixResult(Wave &wave, RegisterRange registers,
                      MatrixElement element, unsigned first, unsigned step,
                      const UnpackedOperand &values);

} // namespace tilewright::amdgpu::emulator
