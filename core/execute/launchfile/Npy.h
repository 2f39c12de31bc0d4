// NumPy's .npy files. bf16 is stored as uint16 bits, the fp8 types as uint8
// bits, and i1 as bool.
#pragma once

#include "runtime/KernelCall.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

namespace tilewright {

/// Reads format versions 1 to 3, in either order and either endianness, into a
/// row-major buffer. The file must hold elements of `type`.
llvm::Expected<Buffer> parseNpy(llvm::StringRef file, ScalarType type);

void writeNpy(const Buffer &buffer, llvm::raw_ostream &os);

} // namespace tilewright
