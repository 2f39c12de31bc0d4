// Buffer contents that a launch file describes instead of storing.
#pragma once

#include "runtime/KernelCall.h"

namespace tilewright {

/// The bits of every element. Without them, floats are standard normal, and
/// integers are uniform over their type.
using Fill = std::optional<uint64_t>;

/// Overwrites `buffer.bytes`. The same `seed` gives the same values.
void fillBuffer(Buffer &buffer, Fill fill, uint64_t seed);

} // namespace tilewright
