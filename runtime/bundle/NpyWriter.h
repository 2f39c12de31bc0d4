// Writes buffers as NumPy's .npy files. bf16 is stored as uint16 bits, the fp8
// types as uint8 bits, and i1 as bool.

#pragma once

#include "runtime/KernelCall.h"

namespace tilewright {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// As "f4": a kind and a size.
std::string getNpyTypeCode(ScalarType type);

/// What precedes the buffer's bytes in the file.
std::string makeNpyHeader(const Buffer &buffer);

} // namespace tilewright
