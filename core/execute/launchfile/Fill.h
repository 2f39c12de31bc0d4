// Buffer contents that a launch file describes instead of storing.
#pragma once

#include "runtime/KernelCall.h"

namespace tilewright {

struct Fill {
  enum class Kind : uint8_t {
    /// Every element is `bits`.
    Repeat,
    /// Standard normal floats.
    Normal,
    /// Integers, uniform over the type.
    Random,
  };

  Kind kind = Kind::Repeat;
  uint64_t bits = 0;
};

/// Overwrites `buffer.bytes`. The same `seed` gives the same values.
void fillBuffer(Buffer &buffer, const Fill &fill, uint64_t seed);

} // namespace tilewright
