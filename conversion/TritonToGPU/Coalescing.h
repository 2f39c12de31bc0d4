// Which layouts suit an access to global memory.

#pragma once

#include "dialects/tt/Analysis/AxisInfo.h"
#include "dialects/ttg/IR/Layouts.h"

#include <optional>

namespace tilewright::ttg {

/// A load, store or atomic operation on a tensor of pointers.
class GlobalAccess {
public:
  static std::optional<GlobalAccess> match(mlir::Operation *op,
                                           const tt::AxisInfoAnalysis &axes);

  /// The elements that one lane moves at a time in the best layout.
  int64_t getVectorLength() const;

  /// Wide vectors, with neighbouring lanes at neighbouring addresses. A load
  /// also considers where its tile goes next. See `getBlockedLayout` for
  /// `combinedDims`.
  mlir::Attribute chooseLayout(uint32_t combinedDims) const;

  /// Whether using `layout` is cheaper than converting to a better one.
  bool tolerates(mlir::Attribute layout) const;

private:
  /// A matrix instruction or a store that wants `run` neighbours along `dim`.
  struct Destination {
    unsigned dim;
    int64_t run;
    /// After any casts.
    unsigned bitWidth;
    /// The instruction's operand, in the coordinates of the loaded tensor.
    mlir::Attribute operandLayout;
    /// The instruction's result.
    MatrixLayoutAttr matrix;
  };

  std::optional<Destination> findDestination(mlir::Value tensor) const;
  bool canBypassSharedMemory(mlir::Attribute operandLayout) const;
  mlir::Attribute getCoalescedLayout(uint32_t combinedDims = 0) const;
  mlir::Attribute getTransposingLayout(unsigned kDim, int64_t kRun) const;
  int64_t getCost(const LinearLayout &layout) const;

  mlir::Operation *op = nullptr;
  const tt::AxisInfoAnalysis *axes = nullptr;
  llvm::ArrayRef<int64_t> shape;
  unsigned bitWidth = 0;
  /// The dimensions, the most contiguous first.
  llvm::SmallVector<int32_t> order;
  /// Along `order[0]`: the neighbours in memory, and those in one vector.
  int64_t contiguity = 1;
  int64_t widestVector = 1;
};

} // namespace tilewright::ttg
