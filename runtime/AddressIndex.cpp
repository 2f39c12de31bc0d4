#include "runtime/AddressIndex.h"

#include <algorithm>

namespace tilewright {

AddressIndex::AddressIndex(std::span<const BufferRef> buffers) {
  for (size_t index = 0; index < buffers.size(); ++index) {
    const BufferRef &buffer = buffers[index];
    if (buffer.address && !buffer.bytes.empty())
      extents.push_back(
          {*buffer.address, *buffer.address + buffer.bytes.size(), index});
  }
  std::ranges::sort(extents, {}, &Extent::begin);
}

std::optional<size_t> AddressIndex::find(uint64_t address) const {
  auto next = std::ranges::upper_bound(extents, address, {}, &Extent::end);
  if (next == extents.end() || address < next->begin)
    return std::nullopt;
  return next->buffer;
}

std::optional<size_t> AddressIndex::findNearest(uint64_t address) const {
  constexpr uint64_t kNearBytes = 1 << 16;
  std::optional<size_t> nearest;
  uint64_t least = kNearBytes;
  for (const Extent &extent : extents) {
    if (address >= extent.begin && address < extent.end)
      return extent.buffer;
    uint64_t distance =
        address < extent.begin ? extent.begin - address : address - extent.end;
    if (distance < least) {
      least = distance;
      nearest = extent.buffer;
    }
  }
  return nearest;
}

} // namespace tilewright
