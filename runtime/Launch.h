// The one form in which every device takes a launch: a grid, a 64-bit slot for
// each argument, and a stream. The memory belongs to the caller.
// docs/design/execution.md shows the path from here to each device.

#pragma once

#include "runtime/ScalarType.h"

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace tilewright {

/// Programs along each axis. The first axis varies fastest in a linear id.
using Grid = std::array<uint32_t, 3>;

inline double countPrograms(Grid grid) {
  return static_cast<double>(grid[0]) * grid[1] * grid[2];
}

/// The linear ids of `size` programs, at most all, that stand for the grid in
/// an estimate of its cost. They are in increasing order.
std::vector<uint64_t> chooseSample(Grid grid, uint32_t size);

class WriteJournal;

/// Host memory that a kernel may read and write.
struct BufferRef {
  /// Messages use the name, and count in elements.
  std::string name;
  ScalarType element = ScalarType::U8;
  std::span<uint8_t> bytes;
  /// The kernel must see it at a multiple of this power of two. The bytes
  /// themselves may lie anywhere.
  uint64_t alignment = 1;
  /// The numbers of the slots that point into it.
  std::vector<unsigned> slots;
  /// If set, the kernel must see it at this address, and `alignment` does not
  /// count. Then addresses that are stored in memory lead to it. Either all of
  /// a launch's buffers have one, in increasing order, or none has. A real GPU
  /// chooses its own addresses, and ignores this.
  std::optional<uint64_t> address;

  // Only a kernel that runs in place and checks each access heeds these.
  bool isReadOnly = false;
  /// If set, it is told of each write.
  WriteJournal *journal = nullptr;
};

/// Takes whole lines, each with its newline.
using Printer = std::function<void(std::string_view)>;

struct Launch {
  Grid grid = {1, 1, 1};
  /// For each argument, an address or a scalar's bits, zero-extended.
  std::vector<uint64_t> slots;
  /// The driver's handle of the queue to launch on; null is the default one.
  void *stream = nullptr;
  /// What the pointers point into, if a device is to copy it or to check
  /// accesses to it. A launch on the device's own memory needs none.
  std::vector<BufferRef> buffers;
  /// Whether every program may wait for every other. A device that cannot hold
  /// them all at once then refuses the launch, where it would otherwise hang.
  bool isCooperative = false;
  /// If not 0, a device that models its cost runs only about this many of the
  /// programs. They still see the whole grid.
  uint32_t sampleSize = 0;
  /// Whether a GPU need not wait to learn which assertion fails. The failure
  /// then shows when the caller next waits for the stream.
  bool leavesAssertionsToDriver = false;
  /// Receives what the kernel prints.
  Printer print = [](std::string_view) {};
  /// If set, is asked again and again while the launch runs. True ends it.
  bool (*isCancelled)() = nullptr;

  double countProgramsToRun() const {
    double all = countPrograms(grid);
    return sampleSize != 0 && sampleSize < all ? sampleSize : all;
  }

  /// Adds an argument that points `offset` bytes into one of `buffers`.
  void addPointer(size_t buffer, uint64_t offset = 0);
};

/// The slots for a kernel that sees each of the launch's buffers at the
/// corresponding one of `addresses`.
std::vector<uint64_t> relocateSlots(const Launch &launch,
                                    std::span<const uint64_t> addresses);

/// Why a launch failed, and where in the kernel's source if that is known.
struct LaunchFailure {
  std::string text;
  std::string file;
  int64_t line = 0;
  int64_t column = 0;
};

/// These stand in for llvm::Error and llvm::Expected, as there is no LLVM here.
using MaybeFailure = std::optional<LaunchFailure>;
template <typename Value>
using OrFailure = std::variant<Value, LaunchFailure>;

} // namespace tilewright
