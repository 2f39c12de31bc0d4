#include "capi/Allocation.h"

#include "core/support/Error.h"

using namespace llvm;

namespace tilewright::capi {

bool Allocation::isReadOnly() const {
  return none_of(parts, std::mem_fn(&Part::isWritable));
}

bool Allocation::isWritable() const {
  uint64_t reached = range.start();
  for (const Part &part : parts)
    if (part.isWritable && part.range.start() <= reached)
      reached = std::max(reached, part.range.end());
  return reached == range.end();
}

static AddressRange makeRange(const void *memory, size_t bytes) {
  auto begin = std::bit_cast<uintptr_t>(memory);
  return {begin, SaturatingAdd(begin, bytes)};
}

static std::vector<Allocation::Part> listParts(const LaunchRequest &request) {
  std::vector<Allocation::Part> parts;
  for (auto [index, parameter] : enumerate(request.kernel.parameters)) {
    if (!parameter.type.isPointer)
      continue;
    const TilewrightArgument &argument = request.launch.arguments[index];
    // A stored address may lead to an argument that is otherwise only read.
    bool mayWrite = request.options.keepsAddresses ||
                    tilewrightMayWrite(&request.kernel, index);
    parts.push_back(
        {makeRange(argument.memory ? argument.memory : argument.pointer,
                   argument.memoryBytes),
         mayWrite && !request.isReadOnly(index), index});
  }
  if (request.options.keepsAddresses)
    for (const TilewrightAllocation &other :
         ArrayRef(request.options.allocations, request.options.allocationCount))
      parts.push_back(
          {makeRange(other.memory, other.bytes), !other.isReadOnly});
  return parts;
}

std::vector<Allocation> findAllocations(const LaunchRequest &request) {
  std::vector<Allocation::Part> parts = listParts(request);
  // Among parts that start together, the arguments keep their order.
  std::ranges::sort(parts, {}, [](const auto &part) {
    return std::pair(part.range.start(), part.argument);
  });

  std::vector<Allocation> merged;
  for (const Allocation::Part &part : parts) {
    if (merged.empty() || part.range.start() >= merged.back().range.end())
      merged.push_back({part.range});
    AddressRange &range = merged.back().range;
    range = {range.start(), std::max(range.end(), part.range.end())};
    merged.back().parts.push_back(part);
  }
  return merged;
}

Expected<BufferRef> describeBuffer(const LaunchRequest &request,
                                   const Allocation &allocation) {
  constexpr uint64_t kLeastAlignment = 16;
  AddressRange range = allocation.range;
  BufferRef buffer{.bytes = allocation.getBytes(),
                   .alignment = kLeastAlignment,
                   .isReadOnly = allocation.isReadOnly()};
  if (request.options.keepsAddresses)
    buffer.address = range.start();

  for (const Allocation::Part &part : allocation.parts) {
    if (!part.argument)
      continue;
    unsigned index = *part.argument;
    const Parameter &parameter = request.kernel.parameters[index];
    auto pointer =
        std::bit_cast<uintptr_t>(request.launch.arguments[index].pointer);
    // An address that is passed as a number comes with no allocation.
    bool isBare = buffer.address && part.range.empty();
    if (!isBare && (pointer < range.start() || pointer > range.end()))
      return makeError("'{0}' points outside its own allocation",
                       request.getArgumentName(index));
    // For a refused write, the last is the likeliest to be the output.
    if (buffer.slots.empty() || buffer.isReadOnly) {
      buffer.name = request.getArgumentName(index);
      buffer.element = parameter.type.element;
    }
    buffer.slots.push_back(index);
    buffer.alignment = std::max(
        buffer.alignment, PowerOf2Ceil(parameter.divisibility.value_or(1)));
  }
  if (buffer.slots.empty())
    buffer.name = formatv("the allocation at {0:x}", range.start());
  return buffer;
}

} // namespace tilewright::capi
