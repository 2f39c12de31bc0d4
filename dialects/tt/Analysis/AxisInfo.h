// What is known of how a tensor's values change along each axis. It tells which
// accesses can be vectors, and along which axis neighbours lie in memory.
//
// Each fact is about the aligned groups of some power-of-two length:
//
//   [16, 17, 18, 19, 48, 49, 50, 51]   contiguity 4, divisibility 16
//   [ 6,  6,  6,  6, 10, 10, 10, 10]   constancy 4, divisibility 2
//
// Integers wrap around, and signed division rounds toward zero: -8, -7, -6, -5
// is contiguous, but its remainders by 8 are 0, -7, -6, -5. The analysis tracks
// ranges so as to claim only what holds for such values too.

#pragma once

#include "mlir/IR/Operation.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/DenseMap.h"

#include <array>
#include <optional>

namespace tilewright::tt {

/// A module attribute: the most programs that a grid can have along one axis.
inline constexpr llvm::StringLiteral kMaxProgramsAttr = "tt.max_programs";

struct Axis {
  /// Each group of this length counts up by one, or for pointers by one
  /// element. It may wrap around on the way.
  int64_t contiguity = 1;
  /// Divides the first value of each such group. For pointers, in bytes.
  int64_t divisibility = 1;
  /// Each group of this length has one value.
  int64_t constancy = 1;

  bool operator==(const Axis &) const = default;
};

struct AxisInfo {
  /// One for each dimension. A scalar has one.
  llvm::SmallVector<Axis, 3> axes;
  /// The step of a contiguous group: 1, or the size of a pointer's element.
  int64_t unit = 1;
  /// Bounds on all the elements of an integer value.
  std::optional<mlir::ConstantIntRanges> range;

  /// What divides the first value of each group of `length` along `dim`.
  int64_t getDivisibility(unsigned dim, int64_t length) const;
  /// What divides every element.
  int64_t getElementDivisibility() const;
  /// The length of the groups along `dim` that are contiguous and start at a
  /// multiple of their length. These cannot wrap around.
  int64_t getAlignedRun(unsigned dim) const;

  bool isNonNegative() const { return range && range->smin().isNonNegative(); }
  std::optional<int64_t> getConstant() const;

  bool operator==(const AxisInfo &) const = default;
};

/// For each axis of the grid, how many programs there can be before a tile at
/// `program_id * BLOCK` runs past 2^31. Usual grids stay within that.
std::array<int64_t, 3> getUsualGridLimits(mlir::Operation *function);

/// What an analysis may take for granted. Code that relies on the results has
/// to test the premises at run time.
struct Premises {
  /// The program's ids are below `getUsualGridLimits`.
  bool isGridUsual = false;
  /// No signed remainder has a negative dividend.
  bool areAllDividendsNonNegative = false;
  /// This one has none.
  mlir::Operation *remainderOfNonNegative = nullptr;
};

/// For choices that affect only speed, such as that of a layout.
inline constexpr Premises kUsualCase = {.isGridUsual = true,
                                        .areAllDividendsNonNegative = true};

class AxisInfoAnalysis {
public:
  /// Analyzes a function with structured control flow.
  explicit AxisInfoAnalysis(mlir::Operation *function, Premises premises = {});

  /// Nothing is known of a value that is newer than the analysis.
  AxisInfo lookup(mlir::Value value) const;

  /// How many neighbours along `dim` one access can move: they are contiguous,
  /// aligned to their total size, and share a value of `mask`, which may be
  /// null. Such groups start at the multiples of their length.
  int64_t getAccessWidth(mlir::Value pointer, mlir::Value mask,
                         unsigned dim) const;

private:
  void visit(mlir::Block &block);
  void visitOperation(mlir::Operation *op);
  void visitLoop(mlir::Operation *loop);
  void define(mlir::Value value, AxisInfo info);

  Premises premises;
  std::array<int64_t, 3> usualGridLimits{};
  llvm::DenseMap<mlir::Value, AxisInfo> infos;
};

} // namespace tilewright::tt
