// Works out which subtiles of other tensors one subtile of a result needs.
//
// The loop over subtiles has a few *axes*, each with some number of subtiles.
// A tensor's *axis map* says which axis, if any, splits each of its dimensions.
// If a dot's result has the map [0, 1], then its A has [0, whole] and its B has
// [whole, 1]. One tensor can be needed under several maps, as is an `arange`
// that numbers both the rows and the columns.

#pragma once

#include "dialects/ttg/Analysis/CheapValues.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/MapVector.h"

#include <optional>

namespace tilewright::ttg {

inline constexpr int kWhole = -1;
using AxisMap = llvm::SmallVector<int, 4>;

AxisMap getWholeMap(mlir::Value value);
bool isWhole(const AxisMap &map);

/// The bits that a tensor takes in memory; 0 for any other type.
int64_t getTensorBits(mlir::Type type);

/// The bits in the largest tensor that is not cheap to recompute.
int64_t getLargestTensorBits(mlir::Operation *root);

class SubtilePlan {
public:
  /// Subtiles will be computed just before `end`. Reads of memory from `begin`
  /// on may be repeated there, since nothing between the two changes it.
  SubtilePlan(mlir::Operation *begin, mlir::Operation *end,
              llvm::ArrayRef<int64_t> subtilesPerAxis)
      : begin(begin), end(end), subtilesPerAxis(subtilesPerAxis) {}

  /// Asks for the subtiles of a value, or of all of an operation's operands.
  void demand(mlir::Value value, const AxisMap &map);
  void demandOperands(mlir::Operation *op, const AxisMap &map);

  mlir::Operation *getEnd() const { return end; }
  llvm::ArrayRef<int64_t> getSubtilesPerAxis() const { return subtilesPerAxis; }
  mlir::Type getSubtileType(mlir::Value value, const AxisMap &map) const;

  /// The maps under which a value is computed. Unless an operation is control
  /// flow, they are recorded for its first result only.
  llvm::ArrayRef<AxisMap> getAxisMaps(mlir::Value value) const;

  /// The maps that the operands need for the result to have `map`. If there are
  /// none, the result is computed whole and then sliced through shared memory.
  std::optional<llvm::SmallVector<AxisMap>>
  getOperandMaps(mlir::Operation *op, const AxisMap &map) const;

  /// Whether a value exists before the subtiles are computed.
  bool isAvailable(mlir::Value value) const;
  /// Whether the loop over subtiles must compute `value` under `map` itself.
  bool isRecomputed(mlir::Value value, const AxisMap &map) const {
    return !isWhole(map) || !isAvailable(value);
  }

  /// Whether a subtile reads elements that another subtile may write.
  bool mixesElements(const CheapValues &cheap) const;

  /// The values that are recomputed under some map.
  llvm::SmallVector<mlir::Value> getRecomputedValues() const;

  /// Whether several subtiles would each do the same dot, reduction or scan.
  bool repeatsWork() const;

  /// The bits in all the tensors that are involved, and in the largest subtile.
  int64_t getTotalBits(const CheapValues &cheap) const;
  int64_t getLargestSubtileBits(const CheapValues &cheap) const;
  /// By how many bits, in all, subtiles are larger than `limit`.
  int64_t getExcessBits(const CheapValues &cheap, int64_t limit) const;

private:
  llvm::SmallVector<int64_t> getSubtileBits(const CheapValues &cheap) const;
  bool canRecompute(mlir::Operation *op) const;
  std::optional<AxisMap> mapThroughReshape(mlir::Operation *op,
                                           const AxisMap &map) const;

  mlir::Operation *begin;
  mlir::Operation *end;
  llvm::SmallVector<int64_t> subtilesPerAxis;
  llvm::MapVector<mlir::Value, llvm::SmallVector<AxisMap, 1>> maps;
  /// The tensors that are computed whole and then sliced.
  llvm::DenseSet<mlir::Value> sliced;
};

} // namespace tilewright::ttg
