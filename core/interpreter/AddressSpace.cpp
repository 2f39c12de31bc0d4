#include "core/interpreter/AddressSpace.h"

#include "runtime/WriteJournal.h"

#include "llvm/Support/FormatVariadic.h"

#include <cstring>

namespace tilewright::interpreter {

void AddressSpace::write(Place place, const void *data, unsigned size) {
  if (place.buffer.journal)
    place.buffer.journal->note(place.offset, size);
  std::memcpy(&place.buffer.bytes[place.offset], data, size);
  ++changes;
}

std::string AddressSpace::describe(uint64_t address) const {
  uint64_t index = placed.isEmpty()
                       ? getRegion(address)
                       : placed.findNearest(address).value_or(buffers.size());
  if (index >= buffers.size())
    return llvm::formatv("address {0:x}, which belongs to no {1}", address,
                         placed.isEmpty() ? "argument" : "live allocation");
  const BufferRef &buffer = buffers[index];
  auto offset = static_cast<int64_t>(address - getStart(index));
  int64_t width = getByteWidth(buffer.element);
  return llvm::formatv("index {0} of '{1}', which has {2} elements",
                       llvm::divideFloorSigned(offset, width), buffer.name,
                       buffer.bytes.size() / width);
}

} // namespace tilewright::interpreter
