#include "core/interpreter/AddressSpace.h"

#include "llvm/Support/FormatVariadic.h"

namespace tilewright::interpreter {

std::string AddressSpace::describe(uint64_t address) const {
  uint64_t region = getRegion(address);
  if (region >= buffers.size())
    return llvm::formatv("address {0:x}, which belongs to no argument",
                         address);
  const BufferRef &buffer = buffers[region];
  auto offset = static_cast<int64_t>(address - getAddress(region));
  int64_t width = getByteWidth(buffer.element);
  return llvm::formatv("index {0} of '{1}', which has {2} elements",
                       llvm::divideFloorSigned(offset, width), buffer.name,
                       buffer.bytes.size() / width);
}

} // namespace tilewright::interpreter
