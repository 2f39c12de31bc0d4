// Launches through `Target::run`, on copies of the caller's memory. Arguments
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
  uintptr_t begin;
  uintptr_t end;
  SmallVector<size_t> arguments;
  /// What it held when the launch began.
  std::vector<uint8_t> snapshot;
};

AddressRange getOwnRange(const TilewrightArgument &argument) {
  auto begin = std::bit_cast<uintptr_t>(argument.memory ? argument.memory
                                                        : argument.pointer);
  return {begin, begin + argument.memoryBytes};
}

std::vector<Allocation> findAllocations(const TilewrightKernel &kernel,
                                        const TilewrightLaunch &launch) {
  std::vector<Allocation> separate;
  for (auto [index, parameter] : enumerate(kernel.parameters)) {
    if (!parameter.type.isPointer)
      continue;
    auto [begin, end] = getOwnRange(launch.arguments[index]);
    separate.push_back({begin, end, {index}});
  }
  sort(separate, [](const Allocation &a, const Allocation &b) {
    return std::tie(a.begin, a.arguments) < std::tie(b.begin, b.arguments);
  });

  std::vector<Allocation> merged;
  for (Allocation &next : separate) {
    if (merged.empty() || next.begin >= merged.back().end) {
      merged.push_back(std::move(next));
      continue;
    }
    merged.back().end = std::max(merged.back().end, next.end);
    append_range(merged.back().arguments, next.arguments);
  }
  return merged;
}

MutableArrayRef<uint8_t> getCallerBytes(const Allocation &allocation) {
  return {std::bit_cast<uint8_t *>(allocation.begin),
          allocation.end - allocation.begin};
}

/// A failed `new` would end the process, so this asks beforehand for room for
/// the snapshot, our copy and the target's.
Error checkRoomForCopies(ArrayRef<Allocation> allocations) {
  size_t bytes = 1;
  for (const Allocation &allocation : allocations)
    bytes = SaturatingMultiplyAdd(getCallerBytes(allocation).size(), size_t{3},
                                  bytes);
  void *room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED)
    return makeError("there is not enough memory to copy the arguments");
  munmap(room, bytes);
  return Error::success();
}

/// Pads the front of the copy, so that each pointer keeps its alignment.
Error addBuffer(KernelCall &call, Allocation &allocation,
                ArrayRef<Parameter> parameters) {
  const Argument &first = call.arguments[allocation.arguments.front()];
  Buffer buffer{.name = first.name, .element = first.type.element};
  for (size_t index : allocation.arguments)
    buffer.alignment = std::max<uint64_t>(
        buffer.alignment,
        PowerOf2Ceil(parameters[index].divisibility.value_or(1)));
  uintptr_t start = alignDown(allocation.begin, buffer.alignment);
  buffer.bytes.resize(allocation.begin - start);
  allocation.snapshot = getCallerBytes(allocation).vec();
  append_range(buffer.bytes, allocation.snapshot);
  buffer.shape = {
      static_cast<int64_t>(buffer.bytes.size() / getByteWidth(buffer.element))};

  for (size_t index : allocation.arguments) {
    Argument &argument = call.arguments[index];
    if (argument.bits < allocation.begin || argument.bits > allocation.end)
      return makeError("'{0}' points outside its own allocation",
                       argument.name);
    argument.buffer = call.buffers.size();
    argument.byteOffset = std::exchange(argument.bits, 0) - start;
  }
  call.buffers.push_back(std::move(buffer));
  return Error::success();
}

/// Calls `visit` with the address and the new bytes of each stretch in which
/// `buffer` differs from the snapshot.
void forEachChange(const Allocation &allocation, const Buffer &buffer,
                   function_ref<void(uintptr_t, ArrayRef<uint8_t>)> visit) {
  ArrayRef<uint8_t> before = allocation.snapshot;
  ArrayRef<uint8_t> after = ArrayRef(buffer.bytes).take_back(before.size());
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
        visit(allocation.begin + start, after.slice(start, at - start));
    }
  }
}

/// A byte may change if a writable argument has it.
Error checkReadOnly(const LaunchRequest &request, const Allocation &allocation,
                    const Buffer &buffer) {
  auto isReadOnly = [&](size_t index) { return request.isReadOnly(index); };
  if (none_of(allocation.arguments, isReadOnly))
    return Error::success();
  auto findVictim = [&](uintptr_t address) -> std::optional<size_t> {
    std::optional<size_t> readOnly;
    for (size_t index : allocation.arguments) {
      AddressRange own = getOwnRange(request.launch.arguments[index]);
      if (!own.overlaps({address, address + 1}))
        continue;
      if (!isReadOnly(index) && tilewrightMayWrite(&request.kernel, index))
        return std::nullopt;
      if (isReadOnly(index))
        readOnly = index;
    }
    return readOnly;
  };

  std::optional<size_t> victim;
  forEachChange(allocation, buffer,
                [&](uintptr_t address, ArrayRef<uint8_t> bytes) {
                  for (size_t at = 0; !victim && at < bytes.size(); ++at)
                    victim = findVictim(address + at);
                });
  if (victim)
    return makeError("the kernel writes to '{0}', which is read-only",
                     request.getArgumentName(*victim));
  return Error::success();
}

Error copyChangesBack(const LaunchRequest &request,
                      ArrayRef<Allocation> allocations,
                      ArrayRef<Buffer> buffers) {
  for (auto [allocation, buffer] : zip_equal(allocations, buffers))
    if (Error error = checkReadOnly(request, allocation, buffer))
      return error;
  for (auto [allocation, buffer] : zip_equal(allocations, buffers))
    forEachChange(allocation, buffer,
                  [](uintptr_t address, ArrayRef<uint8_t> bytes) {
                    copy(bytes, std::bit_cast<uint8_t *>(address));
                  });
  return Error::success();
}

} // namespace

Expected<std::string> launchOnCopies(const LaunchRequest &request) {
  const TilewrightKernel &kernel = request.kernel;
  const TilewrightLaunch &launch = request.launch;
  std::vector<Allocation> allocations = findAllocations(kernel, launch);
  if (Error error = checkRoomForCopies(allocations))
    return error;
  Turn turn;
  for (const Allocation &allocation : allocations)
    turn.add({allocation.begin, allocation.end});
  if (Error error = turn.take())
    return error;

  KernelCall call{.kernel = kernel.name, .grid = std::to_array(launch.grid)};
  for (auto [index, parameter] : enumerate(kernel.parameters))
    call.arguments.push_back(
        {request.getArgumentName(index), parameter.type, request.bits[index]});
  for (Allocation &allocation : allocations)
    if (Error error = addBuffer(call, allocation, kernel.parameters))
      return error;

  RunOptions options{.isCooperative = request.options.isCooperative,
                     .output = &request.output};
  OptionTable known = kernel.target->getOptions();
  for (auto [name, value] :
       {std::pair("threads", launch.threads), std::pair("vlen", launch.vlen)})
    if (value != 0 && known.find(name))
      if (Error error = known.set(options.values, name, {int64_t{value}}))
        return error;
  Expected<RunReport> report =
      kernel.target->run(kernel.executable, call, options);
  if (!report)
    return report.takeError();
  if (isLaunchCancelled())
    return makeCancellationError();
  if (Error error = copyChangesBack(request, allocations, call.buffers))
    return error;
  return report->device;
}

} // namespace tilewright::capi
