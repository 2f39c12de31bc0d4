#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace tilewright {

/// Links ELF objects or archives with lld, inside this process, and returns
/// the result's bytes. `flags` are those of ld.lld.
///
/// lld resets every `llvm::cl` option to its default, so read them beforehand.
llvm::Expected<std::string> linkElf(llvm::ArrayRef<llvm::StringRef> objects,
                                    llvm::ArrayRef<const char *> flags);

} // namespace tilewright
