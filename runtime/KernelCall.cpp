#include "runtime/KernelCall.h"

#include <bit>
#include <cstring>

static_assert(std::endian::native == std::endian::little,
              "buffers are shared with little-endian devices as they are");

namespace tilewright {

uint64_t getElementCount(const Buffer &buffer) {
  return buffer.bytes.size() / getByteWidth(buffer.element);
}

uint64_t readElement(std::span<const uint8_t> bytes, ScalarType type,
                     uint64_t index) {
  unsigned width = getByteWidth(type);
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * width], width);
  return bits;
}

Launch makeLaunch(KernelCall &call) {
  Launch launch{.grid = call.grid};
  for (Buffer &buffer : call.buffers)
    launch.buffers.push_back(
        {buffer.name, buffer.element, buffer.bytes, buffer.alignment});
  for (const Argument &argument : call.arguments) {
    if (argument.isPointer)
      launch.addPointer(argument.buffer, argument.bits);
    else
      launch.slots.push_back(argument.bits);
  }
  return launch;
}

} // namespace tilewright
