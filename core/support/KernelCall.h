// One launch as a target sees it: a grid, memory and arguments.
#pragma once

#include "core/support/ScalarType.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tilewright {

/// Memory that the kernel may read and write. A run updates `bytes`.
struct Buffer {
  /// The argument that owns it.
  std::string name;
  ScalarType element = ScalarType::U8;
  std::vector<int64_t> shape;
  /// The target places the buffer at a multiple of this power of two.
  uint64_t alignment = 16;
  std::vector<uint8_t> bytes;
};

struct Argument {
  std::string name;
  ArgumentType type;
  /// A scalar's bits, zero-extended.
  uint64_t bits = 0;
  /// For a pointer: an index into `KernelCall::buffers`, and a place in it.
  unsigned buffer = 0;
  uint64_t byteOffset = 0;
};

struct KernelCall {
  std::string kernel;
  /// The first axis varies fastest in a program's linear id.
  std::array<uint32_t, 3> grid = {1, 1, 1};
  std::vector<Buffer> buffers;
  std::vector<Argument> arguments;
};

} // namespace tilewright
