// Maps code addresses back to the kernel's source.
#pragma once

#include "core/support/Error.h"

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace tilewright::amdgpu::emulator {

/// Where the instruction at `address` comes from, by the DWARF line table. An
/// instruction without a line takes that of the nearest one before it.
std::optional<SourcePosition> findSourceLine(llvm::StringRef codeObject,
                                             uint64_t address);

} // namespace tilewright::amdgpu::emulator
