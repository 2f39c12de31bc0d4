#include "runtime/Launch.h"

#include <bit>

namespace tilewright {

static uint64_t getHostAddress(const BufferRef &buffer) {
  return std::bit_cast<uintptr_t>(buffer.bytes.data());
}

void Launch::addPointer(size_t buffer, uint64_t offset) {
  buffers[buffer].slots.push_back(slots.size());
  slots.push_back(getHostAddress(buffers[buffer]) + offset);
}

std::vector<uint64_t> relocateSlots(const Launch &launch,
                                    std::span<const uint64_t> addresses) {
  std::vector<uint64_t> slots = launch.slots;
  for (size_t index = 0; index < launch.buffers.size(); ++index)
    for (unsigned slot : launch.buffers[index].slots)
      slots[slot] += addresses[index] - getHostAddress(launch.buffers[index]);
  return slots;
}

} // namespace tilewright
