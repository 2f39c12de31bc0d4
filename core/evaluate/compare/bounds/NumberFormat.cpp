#include "core/evaluate/compare/bounds/NumberFormat.h"

#include "core/support/FloatBits.h"
#include "dialects/tt/IR/Types.h"

#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;

namespace tilewright {

double getDistance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b)))
    return 0;
  double distance = std::abs(a - b);
  return std::isnan(distance) ? kUnbounded : distance;
}

static const llvm::fltSemantics *findSemantics(Type type) {
  auto real = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  return real ? &real.getFloatSemantics() : nullptr;
}

NumberFormat::NumberFormat(unsigned width, const llvm::fltSemantics *semantics)
    : width(width), semantics(semantics) {
  if (!semantics)
    return;
  int precision = static_cast<int>(APFloat::semanticsPrecision(*semantics));
  epsilon = std::ldexp(1.0, 1 - precision);
  smallest = std::ldexp(epsilon, APFloat::semanticsMinExponent(*semantics));
  largest = width == 8 ? APFloat::getLargest(*semantics).convertToDouble()
                       : kUnbounded;
}

NumberFormat::NumberFormat(Type type)
    : NumberFormat(tt::getElementBitWidth(type), findSemantics(type)) {}

NumberFormat::NumberFormat(ScalarType type)
    : NumberFormat(8 * getByteWidth(type), getFloatSemantics(type)) {}

double NumberFormat::getSpacing(double value) const {
  return std::max(epsilon * std::abs(value), smallest);
}

double NumberFormat::toReal(uint64_t bits) const {
  if (semantics)
    return decodeFloatBits(bits, *semantics);
  return static_cast<double>(llvm::SignExtend64(bits, width));
}

double NumberFormat::round(double value, llvm::RoundingMode mode) const {
  return decodeFloatBits(encodeFloatBits(value, *semantics, mode), *semantics);
}

double NumberFormat::saturate(double value) const {
  return std::clamp(value, -largest, largest);
}

double NumberFormat::getDistance(uint64_t a, uint64_t b) const {
  if (semantics)
    return tilewright::getDistance(toReal(a), toReal(b));
  return std::abs(toReal(a - b));
}

uint64_t NumberFormat::move(uint64_t bits, double offset) const {
  if (!semantics)
    return (bits + static_cast<int64_t>(offset)) &
           llvm::maskTrailingOnes<uint64_t>(width);
  double value = toReal(bits);
  if (offset == 0 || !std::isfinite(value))
    return bits;
  double end = value + offset;
  return encodeFloatBits(end + std::copysign(getSpacing(end) / 2, offset),
                         *semantics);
}

bool NumberFormat::isUnbounded(double radius) const {
  if (semantics)
    return radius == kUnbounded;
  return radius > std::max(std::ldexp(0.25, static_cast<int>(width)), 1.0);
}

double NumberFormat::reinterpret(uint64_t bits, double radius,
                                 const NumberFormat &other) const {
  if (radius == 0 || *this == other)
    return radius;
  // A boolean is a byte in memory.
  if (!isFloat() && !other.isFloat() && std::max(width, other.width) == 8)
    return radius;
  if (width != other.width || isUnbounded(radius))
    return kUnbounded;
  return std::max(other.getDistance(bits, move(bits, radius)),
                  other.getDistance(bits, move(bits, -radius)));
}

} // namespace tilewright
