// A launch that owns its data, as launch files and bundles describe it.
#pragma once

#include "runtime/Launch.h"

namespace tilewright {

struct Buffer {
  /// The argument that owns it.
  std::string name;
  ScalarType element = ScalarType::U8;
  std::vector<int64_t> shape;
  /// The kernel sees the buffer at a multiple of this power of two.
  uint64_t alignment = 16;
  std::vector<uint8_t> bytes;
};

/// As in NumPy, which could not read a result with more dimensions.
constexpr size_t kMaxBufferRank = 64;

uint64_t getElementCount(const Buffer &buffer);

/// An element's bits, zero-extended.
uint64_t readElement(std::span<const uint8_t> bytes, ScalarType type,
                     uint64_t index);
inline uint64_t readElement(const Buffer &buffer, uint64_t index) {
  return readElement(buffer.bytes, buffer.element, index);
}

struct Argument {
  std::string name;
  /// The scalar's type, or the type that it points to.
  ScalarType element = ScalarType::I64;
  bool isPointer = false;
  /// A scalar's bits, zero-extended, or a pointer's offset in bytes.
  uint64_t bits = 0;
  /// For a pointer, an index into `KernelCall::buffers`.
  uint32_t buffer = 0;
};

struct KernelCall {
  std::string kernel;
  Grid grid = {1, 1, 1};
  std::vector<Buffer> buffers;
  std::vector<Argument> arguments;
};

/// A launch on the call's buffers, which running it will update.
Launch makeLaunch(KernelCall &call);

} // namespace tilewright
