#include "runtime/ScalarType.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tilewright {

using enum ScalarEncoding;

constexpr ScalarTypeInfo kScalarTypes[] = {
    {ScalarType::I1, "i1", 1, Unsigned},
    {ScalarType::I8, "i8", 8, Signed},
    {ScalarType::I16, "i16", 16, Signed},
    {ScalarType::I32, "i32", 32, Signed},
    {ScalarType::I64, "i64", 64, Signed},
    {ScalarType::U8, "u8", 8, Unsigned},
    {ScalarType::U16, "u16", 16, Unsigned},
    {ScalarType::U32, "u32", 32, Unsigned},
    {ScalarType::U64, "u64", 64, Unsigned},
    {ScalarType::Fp16, "fp16", 16, Ieee, 10, 15},
    {ScalarType::Bf16, "bf16", 16, Ieee, 7, 127},
    {ScalarType::Fp32, "fp32", 32, Ieee, 23, 127},
    {ScalarType::Fp64, "fp64", 64, Ieee, 52, 1023},
    {ScalarType::Fp8E4nv, "fp8e4nv", 8, AllOnesNan, 3, 7},
    {ScalarType::Fp8E5, "fp8e5", 8, Ieee, 2, 15},
    {ScalarType::Fp8E4b8, "fp8e4b8", 8, NegativeZeroNan, 3, 8},
    {ScalarType::Fp8E5b16, "fp8e5b16", 8, NegativeZeroNan, 2, 16},
};

std::span<const ScalarTypeInfo> getScalarTypes() { return kScalarTypes; }

std::optional<ScalarType> findScalarType(std::string_view name) {
  const auto *info =
      std::ranges::find(kScalarTypes, name, &ScalarTypeInfo::name);
  if (info == std::end(kScalarTypes))
    return std::nullopt;
  return info->type;
}

const ScalarTypeInfo &getInfo(ScalarType type) {
  return kScalarTypes[static_cast<size_t>(type)];
}

/// Several times faster than `std::ldexp`. The result must be a normal double.
static double getPowerOfTwo(int exponent) {
  const ScalarTypeInfo &fp64 = getInfo(ScalarType::Fp64);
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + fp64.bias)
                               << fp64.mantissaBits);
}

static double decodeNarrowFloat(uint64_t bits, const ScalarTypeInfo &info) {
  uint64_t signBit = uint64_t{1} << (info.bits - 1);
  uint64_t magnitude = bits & (signBit - 1);
  if ((info.encoding == AllOnesNan && magnitude == signBit - 1) ||
      (info.encoding == NegativeZeroNan && bits == signBit))
    return NAN;
  uint64_t leadingOne = uint64_t{1} << info.mantissaBits;
  uint64_t mantissa = magnitude & (leadingOne - 1);
  int exponent = static_cast<int>(magnitude >> info.mantissaBits);
  double size =
      static_cast<double>(exponent == 0 ? mantissa : leadingOne + mantissa) *
      getPowerOfTwo(std::max(exponent, 1) - info.bias -
                    static_cast<int>(info.mantissaBits));
  if (info.encoding == Ieee && magnitude >= signBit - leadingOne)
    size = mantissa == 0 ? INFINITY : NAN;
  return (bits & signBit) != 0 ? -size : size;
}

double decodeElement(uint64_t bits, ScalarType type) {
  const ScalarTypeInfo &info = getInfo(type);
  if (type == ScalarType::Fp64)
    return std::bit_cast<double>(bits);
  if (info.isFloat())
    return decodeNarrowFloat(bits, info);
  if (!info.isSignedInteger())
    return static_cast<double>(bits);
  uint64_t signBit = uint64_t{1} << (info.bits - 1);
  return static_cast<double>(static_cast<int64_t>((bits ^ signBit) - signBit));
}

} // namespace tilewright
