// Places buffers and the scratch memory of operations in shared memory. Two
// share bytes only if they are never live together.

#pragma once

#include "dialects/ttg/Analysis/BufferLiveness.h"

namespace tilewright::ttg {

/// Where `ttg-allocate-shared-memory` leaves its results: the total on the
/// module, and a range on each operation that has one.
inline constexpr llvm::StringLiteral kSharedBytesAttr = "ttg.shared";
inline constexpr llvm::StringLiteral kSharedRangeAttr = "ttg.shared_range";

struct SharedRange {
  int64_t offset = 0;
  int64_t bytes = 0;

  int64_t getEnd() const { return offset + bytes; }
  bool overlaps(const SharedRange &other) const {
    return offset < other.getEnd() && other.offset < getEnd();
  }
};

/// The shared memory that was allocated for `op`, if it needs any.
std::optional<SharedRange> getSharedRange(mlir::Operation *op);

class Allocation {
public:
  struct Entry {
    mlir::Operation *op;
    LiveRange live;
    SharedRange range;
  };

  /// Places everything, even past the capacity.
  Allocation(mlir::Operation *root, const BufferLiveness &liveness,
             int64_t capacity);

  int64_t getTotalBytes() const { return total; }
  llvm::ArrayRef<Entry> getEntries() const { return entries; }

private:
  SharedRange findRoom(LiveRange live, int64_t bytes) const;
  void add(const Entry &entry);
  void placeBuffers(const BufferLiveness &liveness);
  SharedRange placeScratch(LiveRange live, const ScratchNeed &need,
                           int64_t budget, unsigned previous) const;

  int64_t capacity;
  int64_t total = 0;
  llvm::SmallVector<Entry> entries;
};

} // namespace tilewright::ttg
