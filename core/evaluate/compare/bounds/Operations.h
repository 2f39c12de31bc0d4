// How each family of operations widens its operands' error bounds.
#pragma once

#include "core/evaluate/compare/bounds/ErrorBounds.h"
#include "core/evaluate/compare/bounds/NumberFormat.h"
#include "core/interpreter/Operations.h"

namespace tilewright::bounds {

using interpreter::Tile;
using interpreter::TileRefs;
using interpreter::Tiles;

/// A radius for each element of a tile. Empty if all are exact.
using Radii = std::vector<double>;

/// As in the interpreter, a single element stands for any number of them.
template <typename T>
T getLane(const std::vector<T> &lanes, size_t lane) {
  return lanes.empty() ? T{} : lanes[lanes.size() == 1 ? 0 : lane];
}

/// The distance from 1 to the next tf32.
constexpr double kTf32Epsilon = 0x1p-10;

/// An operation that the interpreter has just executed.
struct Step {
  mlir::Operation *op;
  TileRefs operands;
  llvm::ArrayRef<const Radii *> radii;
  const Tiles &results;
  Allowance allowance;

  bool hasExactOperands() const {
    return llvm::all_of(radii, std::mem_fn(&Radii::empty));
  }
  double getRadius(unsigned operand, size_t lane) const {
    return getLane(*radii[operand], lane);
  }
  uint64_t getBits(unsigned operand, size_t lane) const {
    return getLane(*operands[operand], lane);
  }
};

/// Inside a combiner, one operation stands for `extraRoundings` more that a
/// target's order of combining may need.
Radii boundElementwise(const Step &step, double extraRoundings);

/// Nothing unless the step is +, -, *, /, a fused multiply-add or a conversion
/// to a float type.
std::optional<Radii> boundArithmetic(const Step &step, double extraRoundings);

/// For a dot or a scaled dot.
Radii boundDot(const Step &step);

/// Whether a target may round the operands of `op` to tf32.
bool mayUseTf32(mlir::Operation *op);

/// Carries radii through loads, stores and atomics.
class ShadowMemory {
public:
  ShadowMemory(const KernelCall &call, ResultBounds &bounds);

  Radii load(const Step &step);
  void store(const Step &step);
  /// Returns the radii of the old values.
  Radii update(const Step &step);

private:
  /// The atomic additions to one element so far.
  struct AtomicSum {
    double count = 0;
    /// The sum of the terms' magnitudes.
    double magnitude = 0;
  };

  /// The elements of a buffer that one lane touches.
  struct Place {
    unsigned buffer;
    uint64_t first;
    uint64_t last;
  };

  template <typename Visitor>
  void forEachLane(const Step &step, const Tile *mask, Visitor visit) const;
  double read(const Place &place, uint64_t bits, const NumberFormat &format);
  void write(const Place &place, double radius, const NumberFormat &format);
  double boundAtomicSum(const Step &step, size_t lane, const Place &place,
                        const NumberFormat &format);

  ResultBounds &bounds;
  std::vector<NumberFormat> formats;
  std::vector<SparseArray<AtomicSum>> sums;
};

} // namespace tilewright::bounds
