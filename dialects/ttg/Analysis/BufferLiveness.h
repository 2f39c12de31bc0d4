// When each allocation in shared memory holds data that is still needed: while
// any of its aliases is live, and while a copy may still be writing it.

#pragma once

#include "dialects/ttg/Analysis/BufferAliases.h"

#include "mlir/Analysis/Liveness.h"
#include "llvm/ADT/MapVector.h"

namespace tilewright::ttg {

/// From one operation to another, numbered in the order of the text.
struct LiveRange {
  unsigned first = UINT_MAX;
  unsigned last = 0;

  bool overlaps(LiveRange other) const {
    return first <= other.last && other.first <= last;
  }
  void include(LiveRange other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
};

class BufferLiveness {
public:
  explicit BufferLiveness(mlir::Operation *root);

  /// The range of `op` and all that it holds.
  LiveRange getExtent(mlir::Operation *op) const { return extents.at(op); }

  /// Each allocation, in the order of the text, with its live range.
  auto getBuffers() const { return ranges.getArrayRef(); }

  /// The most bytes of buffers that are live together.
  int64_t getPeakBytes() const;

  /// An allocation that a loop runs again while its last result is still in
  /// use, so that one place cannot serve it; or null.
  LocalAllocOp getOverlappingAllocation() const { return overlapping; }

private:
  void addAlias(LocalAllocOp buffer, mlir::Value alias,
                const mlir::Liveness &liveness);
  void addCopy(LocalAllocOp buffer, mlir::Operation *copy);

  llvm::DenseMap<mlir::Operation *, LiveRange> extents;
  llvm::MapVector<LocalAllocOp, LiveRange> ranges;
  LocalAllocOp overlapping;
};

} // namespace tilewright::ttg
