#include "dialects/ttg/Analysis/Allocation.h"

#include "dialects/ttg/IR/Layouts.h"

using namespace mlir;

namespace tilewright::ttg {

std::optional<SharedRange> getSharedRange(Operation *op) {
  auto attr = op->getAttrOfType<DenseI32ArrayAttr>(kSharedRangeAttr);
  if (!attr || attr.size() != 2)
    return std::nullopt;
  return SharedRange{attr[0], attr[1]};
}

/// The lowest free range. One of a line or more starts on the first bank.
SharedRange Allocation::findRoom(LiveRange live, int64_t bytes) const {
  constexpr uint64_t kLineAlignment = 256;
  auto alignment = std::clamp<uint64_t>(llvm::PowerOf2Ceil(bytes),
                                        kBufferAlignment, kLineAlignment);
  SharedRange range{0, bytes};
  auto isInTheWay = [&](const Entry &other) {
    return other.live.overlaps(live) && other.range.overlaps(range);
  };
  for (const Entry *other = llvm::find_if(entries, isInTheWay);
       other != entries.end(); other = llvm::find_if(entries, isInTheWay))
    range.offset =
        static_cast<int64_t>(llvm::alignTo(other->range.getEnd(), alignment));
  return range;
}

void Allocation::add(const Entry &entry) {
  entries.push_back(entry);
  total = std::max(total, entry.range.getEnd());
}

void Allocation::placeBuffers(const BufferLiveness &liveness) {
  SmallVector<Entry> buffers;
  for (auto [buffer, live] : liveness.getBuffers())
    buffers.push_back({buffer, live, {0, getBufferBytes(buffer.getType())}});
  // Most sizes are powers of two, so the large ones first leave no holes.
  llvm::sort(buffers, [&](const Entry &lhs, const Entry &rhs) {
    return std::pair(rhs.range.bytes, liveness.getExtent(lhs.op).first) <
           std::pair(lhs.range.bytes, liveness.getExtent(rhs.op).first);
  });
  for (const auto &[op, live, range] : buffers)
    add({op, live, findRoom(live, range.bytes)});
}

/// `previous` is the position of the last operation that had scratch memory.
SharedRange Allocation::placeScratch(LiveRange live, const ScratchNeed &need,
                                     int64_t budget, unsigned previous) const {
  unsigned bytes = need.best;
  auto exceeds = [&](int64_t limit) {
    return findRoom(live, bytes).getEnd() > limit;
  };
  while ((bytes > need.good && exceeds(budget)) ||
         (bytes > need.least && exceeds(capacity)))
    bytes = std::max(bytes / 2, need.least);

  // Keeping clear of the previous scratch memory saves a barrier, which is
  // worth a total of up to this many bytes.
  constexpr int64_t kFreeGrowth = 2048;
  SharedRange range = findRoom({previous, live.last}, bytes);
  if (range.getEnd() <= std::min(std::max(total, kFreeGrowth), capacity))
    return range;
  return findRoom(live, bytes);
}

Allocation::Allocation(Operation *root, const BufferLiveness &liveness,
                       int64_t capacity)
    : capacity(capacity) {
  placeBuffers(liveness);

  // With a quarter of the capacity, shared memory seldom limits occupancy.
  int64_t budget = std::max(total, capacity / 4);
  unsigned previous = UINT_MAX;
  root->walk([&](ScratchOpInterface op) {
    ScratchNeed need = op.getScratchNeed();
    if (need.best == 0)
      return;
    LiveRange live = liveness.getExtent(op);
    add({op, live,
         placeScratch(live, need, budget, std::min(previous, live.first))});
    previous = live.first;
  });
}

} // namespace tilewright::ttg
