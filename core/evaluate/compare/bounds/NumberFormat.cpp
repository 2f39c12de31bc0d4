#include "core/evaluate/compare/bounds/NumberFormat.h"

#include "core/support/FloatBits.h"

#include <cmath>

using namespace mlir;

namespace tilewright {

double getDistance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b)))
    return 0;
  double distance = std::abs(a - b);
  return std::isnan(distance) ? kUnbounded : distance;
}

NumberFormat::NumberFormat(const ElementCodec &codec) : ElementCodec(codec) {
  if (!isFloat())
    return;
  int precision = static_cast<int>(APFloat::semanticsPrecision(getFormat()));
  epsilon = std::ldexp(1.0, 1 - precision);
  smallest = std::ldexp(epsilon, APFloat::semanticsMinExponent(getFormat()));
  largest = getWidth() == 8 ? APFloat::getLargest(getFormat()).convertToDouble()
                            : kUnbounded;
}

NumberFormat::NumberFormat(ScalarType type)
    : NumberFormat(
          ElementCodec(8 * getByteWidth(type), getFloatSemantics(type))) {}

double NumberFormat::getSpacing(double value) const {
  return std::max(epsilon * std::abs(value), smallest);
}

double NumberFormat::round(double value, llvm::RoundingMode mode) const {
  return toReal(encodeFloatBits(value, getFormat(), mode));
}

double NumberFormat::saturate(double value) const {
  return std::clamp(value, -largest, largest);
}

double NumberFormat::getDistance(uint64_t a, uint64_t b) const {
  if (isFloat())
    return tilewright::getDistance(toReal(a), toReal(b));
  return std::abs(toReal(a - b));
}

uint64_t NumberFormat::move(uint64_t bits, double offset) const {
  if (!isFloat())
    return wrap(bits + static_cast<int64_t>(offset));
  double value = toReal(bits);
  if (offset == 0 || !std::isfinite(value))
    return bits;
  double end = value + offset;
  return fromReal(end + std::copysign(getSpacing(end) / 2, offset));
}

bool NumberFormat::isUnbounded(double radius) const {
  if (isFloat())
    return radius == kUnbounded;
  return radius > std::max(std::ldexp(0.25, static_cast<int>(getWidth())), 1.0);
}

double NumberFormat::reinterpret(uint64_t bits, double radius,
                                 const NumberFormat &other) const {
  if (radius == 0 || *this == other)
    return radius;
  // A boolean is a byte in memory.
  if (!isFloat() && !other.isFloat() &&
      std::max(getWidth(), other.getWidth()) == 8)
    return radius;
  if (getWidth() != other.getWidth() || isUnbounded(radius))
    return kUnbounded;
  return std::max(other.getDistance(bits, move(bits, radius)),
                  other.getDistance(bits, move(bits, -radius)));
}

} // namespace tilewright
