#include "runtime/Launch.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace tilewright {

/// Programs may differ in their work, as along the diagonal of a causal mask.
/// So one comes from each equal part of the grid, and from each of its rows.
std::vector<uint64_t> chooseSample(Grid grid, uint32_t size) {
  constexpr double kMostPrograms = 0x1p63;
  auto programs =
      static_cast<uint64_t>(std::min(countPrograms(grid), kMostPrograms));
  uint64_t parts = std::min<uint64_t>(size, programs);
  uint64_t row = grid[0];
  std::vector<uint64_t> sample;
  for (uint64_t part = 0; part < parts; ++part) {
    uint64_t length = programs / parts;
    uint64_t start = part * length;
    if (length >= row) {
      start += (length - row) / 2;
      uint64_t column = ((2 * part) + 1) * row / (2 * parts);
      sample.push_back(start + ((column + row - (start % row)) % row));
    } else {
      // The kernel may split its one axis into rows. No length of a row keeps
      // step with an irrational number.
      double fraction =
          std::fmod(static_cast<double>(part + 1) * std::numbers::phi, 1);
      sample.push_back(start + static_cast<uint64_t>(
                                   fraction * static_cast<double>(length)));
    }
  }
  return sample;
}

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
