// Bit manipulations that scalar and vector instructions share.
#pragma once

#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

#include <cstdint>
#include <type_traits>

namespace tilewright::amdgpu::emulator {

template <typename T>
constexpr unsigned kBitsOf = 8 * sizeof(T);

/// Shift amounts wrap around at the width of the value.
template <typename T>
T shiftLeft(T value, unsigned amount) {
  return value << (amount % kBitsOf<T>);
}

template <typename T>
T shiftRight(T value, unsigned amount) {
  return value >> (amount % kBitsOf<T>);
}

/// `width` bits from `offset` on, extended as the sign of `T` says.
template <typename T>
T extractField(T value, unsigned offset, unsigned width) {
  if (width == 0)
    return 0;
  T shifted = shiftRight(value, offset);
  if (width >= kBitsOf<T>)
    return shifted;
  if constexpr (std::is_signed_v<T>)
    return T(llvm::SignExtend64(shifted, width));
  else
    return shifted & llvm::maskTrailingOnes<T>(width);
}

template <typename T>
T fieldMask(unsigned width, unsigned offset) {
  return shiftLeft<T>(shiftLeft<T>(1, width) - 1, offset);
}

/// The searches give -1 when there is no such bit.
template <typename T>
int32_t findLowestOne(T value) {
  return value == 0 ? -1 : llvm::countr_zero(value);
}

/// Counts from the most significant bit.
template <typename T>
int32_t findHighestOne(T value) {
  return value == 0 ? -1 : llvm::countl_zero(value);
}

template <typename T>
int32_t findFirstUnlikeSign(T value) {
  return findHighestOne(std::make_unsigned_t<T>(value < 0 ? ~value : value));
}

inline uint32_t packHalves(uint32_t low, uint32_t high) {
  return (low & 0xffff) | (high << 16);
}

} // namespace tilewright::amdgpu::emulator
