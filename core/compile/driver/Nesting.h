#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace tilewright {

/// MLIR's parser recurses once for each open bracket, with no limit of its own.
constexpr int kMaxIRNesting = 512;

/// The offset of the first bracket in IR text that is nested past the limit.
std::optional<size_t> findExcessiveNesting(llvm::StringRef text);

} // namespace tilewright
