#pragma once

#include "core/interpreter/Tile.h"
#include "dialects/tt/IR/ScalarTypes.h"

#include <limits>

namespace tilewright {

/// The error bound of a value about which nothing is known.
constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// 0 for two NaNs or equal infinities; `kUnbounded` for any other pair that is
/// not finite.
double getDistance(double a, double b);

/// Measures distances between the values of one element type.
class NumberFormat : public interpreter::ElementCodec {
public:
  explicit NumberFormat(mlir::Type type) : NumberFormat(ElementCodec(type)) {}
  explicit NumberFormat(ScalarType type);

  bool operator==(const NumberFormat &) const = default;

  /// The distance from 1 to the next float; 0 for an integer type.
  double getEpsilon() const { return epsilon; }
  /// At least the distance between the floats around `value`.
  double getSpacing(double value) const;

  /// The float that `value` converts to.
  double round(double value, llvm::RoundingMode mode) const;
  /// The 8-bit floats have a largest value where the others overflow.
  double saturate(double value) const;

  /// Integers wrap, so theirs is the shorter way round.
  double getDistance(uint64_t a, uint64_t b) const;
  /// A value at least `offset` away from `bits`, in the direction of its sign.
  uint64_t move(uint64_t bits, double offset) const;
  /// Whether `radius` reaches so far that `move` cannot show its ends.
  bool isUnbounded(double radius) const;

  /// The error bound of the same bits, read as `other`.
  double reinterpret(uint64_t bits, double radius,
                     const NumberFormat &other) const;

private:
  explicit NumberFormat(const ElementCodec &codec);

  double epsilon = 0;
  double smallest = 0;
  double largest = 0;
};

} // namespace tilewright
