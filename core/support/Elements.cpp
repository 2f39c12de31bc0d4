#include "core/support/Elements.h"

#include "core/support/Error.h"
#include "core/support/FloatBits.h"

using namespace llvm;

namespace tilewright {

Expected<uint64_t> getByteSize(ArrayRef<int64_t> shape, ScalarType type) {
  if (shape.size() > kMaxBufferRank)
    return makeError("its shape has {0} dimensions, but the limit is {1}",
                     shape.size(), kMaxBufferRank);
  uint64_t bytes = getByteWidth(type);
  for (int64_t size : shape)
    bytes = SaturatingMultiply<uint64_t>(bytes, size);
  if (bytes > kMaxBufferBytes)
    return makeError(
        "{0:$[ x ]} elements of {1} are more than a buffer's limit "
        "of {2} GiB",
        make_range(shape.begin(), shape.end()), getName(type),
        kMaxBufferBytes >> 30);
  return bytes;
}

static std::optional<double> getReal(const Constant &number) {
  return std::visit(
      []<typename T>(const T &value) -> std::optional<double> {
        if constexpr (std::is_arithmetic_v<T>)
          return static_cast<double>(value);
        return std::nullopt;
      },
      number.value);
}

static std::optional<uint64_t> encodeInteger(const Constant &number,
                                             ScalarType type) {
  if (const auto *flag = std::get_if<bool>(&number.value))
    return *flag;
  if (const auto *large = std::get_if<uint64_t>(&number.value))
    return type == ScalarType::U64 ? std::optional(*large) : std::nullopt;

  std::optional<int64_t> whole = number.getWholeNumber();
  if (!whole)
    return std::nullopt;
  unsigned width = getBitWidth(type);
  bool fits = isSignedInteger(type) ? isIntN(width, *whole)
                                    : *whole >= 0 && isUIntN(width, *whole);
  if (!fits)
    return std::nullopt;
  return *whole & maskTrailingOnes<uint64_t>(width);
}

Expected<uint64_t> encodeElement(const Constant &number, ScalarType type) {
  if (const fltSemantics *format = getFloatSemantics(type)) {
    if (std::optional<double> real = getReal(number))
      return encodeFloatBits(*real, *format);
  } else if (std::optional<uint64_t> bits = encodeInteger(number, type)) {
    return *bits;
  }
  return makeError("{0} is not a value of {1}", number.str(), getName(type));
}

Constant toConstant(uint64_t bits, ScalarType type) {
  if (getFloatSemantics(type))
    return {decodeElement(bits, type)};
  if (isSignedInteger(type))
    return {SignExtend64(bits, getBitWidth(type))};
  if (type == ScalarType::I1)
    return {bits != 0};
  return bits > INT64_MAX ? Constant{bits}
                          : Constant{static_cast<int64_t>(bits)};
}

} // namespace tilewright
