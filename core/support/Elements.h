// Single elements of a launch's data, held as their bits, zero-extended.
#pragma once

#include "core/support/Specialization.h"
#include "runtime/KernelCall.h"

namespace tilewright {

/// The most that one buffer may hold.
constexpr uint64_t kMaxBufferBytes = uint64_t{16} << 30;

/// The bytes in an array of `shape`, or an error past `kMaxBufferBytes`.
llvm::Expected<uint64_t> getByteSize(llvm::ArrayRef<int64_t> shape,
                                     ScalarType type);

/// Rounds a number to a float type, or checks that it fits an integer type.
llvm::Expected<uint64_t> encodeElement(const Constant &number, ScalarType type);

/// The inverse of `encodeElement`.
Constant toConstant(uint64_t bits, ScalarType type);

} // namespace tilewright
