#include "runtime/cpu/Copies.h"

#include <algorithm>
#include <bit>
#include <chrono>

namespace tilewright {

using Microseconds = std::chrono::duration<double, std::micro>;

constexpr uint64_t kCacheLineBytes = 64;
constexpr unsigned kLeastTimedLaunches = 3;
constexpr Microseconds kTimingBudget = std::chrono::milliseconds(100);

AlignedCopies::AlignedCopies(const Launch &original)
    : original(original), launch(original) {
  std::vector<uint64_t> addresses;
  for (BufferRef &buffer : launch.buffers) {
    uint64_t alignment = std::max(buffer.alignment, kCacheLineBytes);
    std::span room = storage.emplace_back(buffer.bytes.size() + alignment);
    buffer.bytes =
        room.subspan(-std::bit_cast<uintptr_t>(room.data()) % alignment,
                     buffer.bytes.size());
    addresses.push_back(std::bit_cast<uintptr_t>(buffer.bytes.data()));
  }
  launch.slots = relocateSlots(original, addresses);
  refresh();
}

static void copyBuffers(const Launch &from, const Launch &to) {
  for (size_t index = 0; index < from.buffers.size(); ++index)
    std::ranges::copy(from.buffers[index].bytes,
                      to.buffers[index].bytes.begin());
}

void AlignedCopies::refresh() const { copyBuffers(original, launch); }

void AlignedCopies::copyBack() const { copyBuffers(launch, original); }

OrFailure<double> timeOnCopies(const TwKernel &kernel, Launch launch,
                               unsigned threads) {
  using Clock = std::chrono::steady_clock;
  launch.print = Launch().print;
  AlignedCopies copies(launch);
  Microseconds quickest = Microseconds::max();
  Clock::time_point begin = Clock::now();
  for (unsigned count = 0;
       count < kLeastTimedLaunches || Clock::now() - begin < kTimingBudget;
       ++count) {
    // A second launch on its own results could run differently, or never end.
    copies.refresh();
    Clock::time_point start = Clock::now();
    if (MaybeFailure failure =
            launchOnPool(kernel, copies.getLaunch(), threads))
      return *failure;
    quickest = std::min<Microseconds>(quickest, Clock::now() - start);
  }
  return quickest.count();
}

} // namespace tilewright
