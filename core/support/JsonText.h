#pragma once

#include "llvm/Support/JSON.h"

namespace tilewright {

/// Paths and sources need not be UTF-8, but JSON must.
inline std::string toJsonText(llvm::StringRef bytes) {
  return llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes);
}

} // namespace tilewright
