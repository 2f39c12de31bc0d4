// The element types of kernel arguments and buffers. This is the project's one
// table of them; dialects/tt/IR/ScalarTypes.h relates it to the IR's types.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace tilewright {

/// Unlike the integer types of the IR, these know their sign.
enum class ScalarType : uint8_t {
  I1,
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  Fp16,
  Bf16,
  Fp32,
  Fp64,
  Fp8E4nv,
  Fp8E5,
  Fp8E4b8,
  Fp8E5b16,
};

/// What the bits of an element mean.
enum class ScalarEncoding : uint8_t {
  Unsigned,
  Signed,
  /// A float whose largest exponent is for infinities and NaN.
  Ieee,
  /// A float with no infinity, whose NaN has all bits set, the sign aside.
  AllOnesNan,
  /// A float with no infinity, whose NaN takes the place of negative zero.
  NegativeZeroNan,
};

struct ScalarTypeInfo {
  ScalarType type;
  /// The name in Triton's signatures, such as "fp32".
  std::string_view name;
  unsigned bits;
  ScalarEncoding encoding;
  /// Of a float: the stored bits of its mantissa, and its exponent's bias.
  unsigned mantissaBits = 0;
  int bias = 0;

  bool isFloat() const { return encoding >= ScalarEncoding::Ieee; }
  bool isSignedInteger() const { return encoding == ScalarEncoding::Signed; }
};

/// Every type, in the order of `ScalarType`.
std::span<const ScalarTypeInfo> getScalarTypes();

std::optional<ScalarType> findScalarType(std::string_view name);

const ScalarTypeInfo &getInfo(ScalarType type);

inline std::string_view getName(ScalarType type) { return getInfo(type).name; }
inline unsigned getBitWidth(ScalarType type) { return getInfo(type).bits; }
/// The bytes that an element takes in memory. An i1 takes one.
inline unsigned getByteWidth(ScalarType type) {
  return (getBitWidth(type) + 7) / 8;
}
inline bool isFloat(ScalarType type) { return getInfo(type).isFloat(); }
inline bool isSignedInteger(ScalarType type) {
  return getInfo(type).isSignedInteger();
}

/// The double nearest to an element, which is given as its zero-extended bits.
double decodeElement(uint64_t bits, ScalarType type);

} // namespace tilewright
