// Launches on copies of the caller's memory. Arguments
// whose allocations overlap share one buffer, so they alias as they should.
// Only the bytes that the kernel changed go back, since other threads may have
// written the rest meanwhile.

#include "capi/Kernel.h"
#include "capi/Turn.h"
#include "core/support/Cancellation.h"
#include "core/support/Error.h"

#include <cstring>
#include <sys/mman.h>

using namespace llvm;

namespace tilewright::capi {
namespace {

/// A stretch of the caller's memory, and the arguments that point into it.
struct Allocation {
  AddressRange range;
  std::vector<unsigned> arguments;
  /// What it held when the launch began.
  std::vector<uint8_t> snapshot;
  /// What the kernel runs on. Padding in front keeps each pointer's alignment.
  std::vector<uint8_t> copy;
};

AddressRange getOwnRange(const TilewrightArgument &argument) {
  auto begin = std::bit_cast<uintptr_t>(argument.memory ? argument.memory
                                                        : argument.pointer);
  return {begin, SaturatingAdd(begin, argument.memoryBytes)};
}

std::vector<Allocation> findAllocations(const TilewrightKernel &kernel,
                                        const TilewrightLaunch &launch) {
  std::vector<std::pair<AddressRange, unsigned>> pointers;
  for (auto [index, parameter] : enumerate(kernel.parameters))
    if (parameter.type.isPointer)
      pointers.emplace_back(getOwnRange(launch.arguments[index]), index);
  sort(pointers, [](const auto &a, const auto &b) {
    return std::pair(a.first.start(), a.second) <
           std::pair(b.first.start(), b.second);
  });

  std::vector<Allocation> merged;
  for (auto [own, index] : pointers) {
    if (merged.empty() || own.start() >= merged.back().range.end())
      merged.push_back({own});
    AddressRange &range = merged.back().range;
    range = {range.start(), std::max(range.end(), own.end())};
    merged.back().arguments.push_back(index);
  }
  return merged;
}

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

/// Copies the allocation, and points its arguments' slots at the copy.
Error addBuffer(const LaunchRequest &request, Allocation &allocation,
                Launch &launch) {
  constexpr uint64_t kLeastAlignment = 16;
  ArrayRef<Parameter> parameters = request.kernel.parameters;
  uint64_t alignment = kLeastAlignment;
  for (unsigned index : allocation.arguments)
    alignment = std::max(
        alignment, PowerOf2Ceil(parameters[index].divisibility.value_or(1)));
  AddressRange range = allocation.range;
  uintptr_t start = alignDown(range.start(), alignment);
  allocation.snapshot =
      ArrayRef(std::bit_cast<uint8_t *>(range.start()), range.size());
  allocation.copy.resize(range.start() - start);
  append_range(allocation.copy, allocation.snapshot);

  for (unsigned index : allocation.arguments) {
    uint64_t &slot = launch.slots[index];
    if (slot < range.start() || slot > range.end())
      return makeError("'{0}' points outside its own allocation",
                       request.getArgumentName(index));
    slot += std::bit_cast<uintptr_t>(allocation.copy.data()) - start;
  }
  unsigned first = allocation.arguments.front();
  launch.buffers.push_back({request.getArgumentName(first),
                            parameters[first].type.element, allocation.copy,
                            alignment, allocation.arguments});
  return Error::success();
}

/// Calls `visit` with the address and the new bytes of each stretch in which
/// the copy differs from the snapshot.
void forEachChange(const Allocation &allocation,
                   function_ref<void(uintptr_t, ArrayRef<uint8_t>)> visit) {
  ArrayRef<uint8_t> before = allocation.snapshot;
  ArrayRef<uint8_t> after = ArrayRef(allocation.copy).take_back(before.size());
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
        visit(allocation.range.start() + start, after.slice(start, at - start));
    }
  }
}

/// A byte may change if a writable argument has it.
Error checkReadOnly(const LaunchRequest &request,
                    const Allocation &allocation) {
  auto isReadOnly = [&](size_t index) { return request.isReadOnly(index); };
  if (none_of(allocation.arguments, isReadOnly))
    return Error::success();
  auto findVictim = [&](uintptr_t address) -> std::optional<size_t> {
    std::optional<size_t> readOnly;
    for (size_t index : allocation.arguments) {
      if (!getOwnRange(request.launch.arguments[index]).contains(address))
        continue;
      if (!isReadOnly(index) && tilewrightMayWrite(&request.kernel, index))
        return std::nullopt;
      if (isReadOnly(index))
        readOnly = index;
    }
    return readOnly;
  };

  std::optional<size_t> victim;
  forEachChange(allocation, [&](uintptr_t address, ArrayRef<uint8_t> bytes) {
    for (size_t at = 0; !victim && at < bytes.size(); ++at)
      victim = findVictim(address + at);
  });
  if (victim)
    return makeError("the kernel writes to '{0}', which is read-only",
                     request.getArgumentName(*victim));
  return Error::success();
}

Error copyChangesBack(const LaunchRequest &request,
                      ArrayRef<Allocation> allocations) {
  for (const Allocation &allocation : allocations)
    if (Error error = checkReadOnly(request, allocation))
      return error;
  for (const Allocation &allocation : allocations)
    forEachChange(allocation, [](uintptr_t address, ArrayRef<uint8_t> bytes) {
      copy(bytes, std::bit_cast<uint8_t *>(address));
    });
  return Error::success();
}

} // namespace

Expected<RunReport> launchOnCopies(const LaunchRequest &request, Launch launch,
                                   const RunOptions &options) {
  auto loaded = request.kernel.getLoaded(MemoryKind::Host);
  if (!loaded)
    return loaded.takeError();
  std::vector<Allocation> allocations =
      findAllocations(request.kernel, request.launch);
  if (Error error = checkRoomForCopies(allocations))
    return error;
  Turn turn;
  for (const Allocation &allocation : allocations)
    turn.add(allocation.range);
  if (Error error = turn.take())
    return error;

  for (Allocation &allocation : allocations)
    if (Error error = addBuffer(request, allocation, launch))
      return error;
  Expected<RunReport> report = loaded->launch(launch, options);
  if (!report)
    return report.takeError();
  if (isLaunchCancelled())
    return makeCancellationError();
  if (Error error = copyChangesBack(request, allocations))
    return error;
  return report;
}

} // namespace tilewright::capi
