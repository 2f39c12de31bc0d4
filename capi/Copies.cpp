// Launches on copies of the caller's memory. Only the bytes that the kernel
// changed go back, since other threads may have written the rest meanwhile.

#include "capi/Allocation.h"
#include "core/support/Error.h"

#include <cstring>
#include <sys/mman.h>

using namespace llvm;

namespace tilewright::capi {
namespace {

struct Copy {
  const Allocation &allocation;
  /// What it held when the launch began.
  std::vector<uint8_t> snapshot;
  /// What the kernel runs on. Padding in front keeps each pointer's alignment.
  std::vector<uint8_t> bytes;
};

/// A failed `new` would end the process, so this asks beforehand for room for
/// the snapshot, our copy and the target's.
Error checkRoomForCopies(ArrayRef<Allocation> allocations) {
  size_t bytes = 1;
  for (const Allocation &allocation : allocations)
    bytes = SaturatingMultiplyAdd<size_t>(allocation.range.size(), 3, bytes);
  void *room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED)
    return makeError("there is not enough memory to copy the arguments");
  munmap(room, bytes);
  return Error::success();
}

/// Points the buffer and its slots at the copy.
Copy makeCopy(const Allocation &allocation, BufferRef &buffer, Launch &launch) {
  std::span<uint8_t> original = allocation.getBytes();
  uintptr_t start = allocation.range.start();
  uint64_t padding = buffer.address ? 0 : start % buffer.alignment;
  Copy copy{allocation, {original.begin(), original.end()}};
  copy.bytes.resize(padding);
  append_range(copy.bytes, copy.snapshot);

  buffer.bytes = copy.bytes;
  // The comparison afterwards is finer.
  buffer.isReadOnly = false;
  for (unsigned slot : buffer.slots)
    launch.slots[slot] +=
        std::bit_cast<uintptr_t>(copy.bytes.data()) + padding - start;
  return copy;
}

/// Calls `visit` with the address and the new bytes of each stretch in which
/// the copy differs from the snapshot.
void forEachChange(const Copy &copy,
                   function_ref<void(uintptr_t, ArrayRef<uint8_t>)> visit) {
  ArrayRef<uint8_t> before = copy.snapshot;
  ArrayRef<uint8_t> after = ArrayRef(copy.bytes).take_back(before.size());
  // Most of a storage is usually untouched, and memcmp is quick to see that.
  constexpr size_t kBlockBytes = 4096;
  for (size_t block = 0; block < before.size(); block += kBlockBytes) {
    size_t end = std::min(block + kBlockBytes, before.size());
    if (std::memcmp(&before[block], &after[block], end - block) == 0)
      continue;
    for (size_t at = block; at < end; ++at) {
      size_t start = at;
      while (at < end && before[at] != after[at])
        ++at;
      if (at > start)
        visit(copy.allocation.range.start() + start,
              after.slice(start, at - start));
    }
  }
}

/// A byte may change if a part that is writable has it.
Error checkReadOnly(const LaunchRequest &request, const Copy &copy) {
  using Part = Allocation::Part;
  if (copy.allocation.isWritable())
    return Error::success();
  auto findVictim = [&](uintptr_t address) -> const Part * {
    const Part *readOnly = nullptr;
    for (const Part &part : copy.allocation.parts) {
      if (!part.range.contains(address))
        continue;
      if (part.isWritable)
        return nullptr;
      if (part.argument ? request.isReadOnly(*part.argument) : !readOnly)
        readOnly = &part;
    }
    return readOnly;
  };

  const Part *victim = nullptr;
  forEachChange(copy, [&](uintptr_t address, ArrayRef<uint8_t> bytes) {
    for (size_t at = 0; !victim && at < bytes.size(); ++at)
      victim = findVictim(address + at);
  });
  if (!victim)
    return Error::success();
  if (!victim->argument)
    return makeError("the kernel writes to the allocation at {0:x}, which is "
                     "read-only",
                     victim->range.start());
  return makeError("the kernel writes to '{0}', which is read-only",
                   request.getArgumentName(*victim->argument));
}

} // namespace

Error runOnCopies(ArrayRef<Allocation> allocations, Launch launch,
                  RunLaunch run, Results results,
                  const LaunchRequest &request) {
  if (Error error = checkRoomForCopies(allocations))
    return error;
  std::vector<Copy> copies;
  for (auto [allocation, buffer] : zip_equal(allocations, launch.buffers))
    copies.push_back(makeCopy(allocation, buffer, launch));
  if (Error error = run(launch))
    return error;
  if (results == Results::Discard)
    return Error::success();

  for (const Copy &copy : copies)
    if (Error error = checkReadOnly(request, copy))
      return error;
  for (const Copy &copy : copies)
    forEachChange(copy, [](uintptr_t address, ArrayRef<uint8_t> bytes) {
      llvm::copy(bytes, std::bit_cast<uint8_t *>(address));
    });
  return Error::success();
}

} // namespace tilewright::capi
