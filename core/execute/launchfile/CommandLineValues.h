// The command line's spelling of a specialization.
#pragma once

#include "core/support/Specialization.h"

namespace tilewright {

/// Reads a list such as "*fp32:16:r32, i32": types, each with an optional
/// divisibility and pointer range.
llvm::Expected<std::vector<Parameter>> parseSignature(llvm::StringRef text);

/// Splits at the commas that are outside brackets. A last one is optional.
std::vector<llvm::StringRef> splitList(llvm::StringRef text);

/// Reads a Python or JSON literal, or a type such as `tl.float16`. Any other
/// text is a string.
Constant parseConstant(llvm::StringRef text);

} // namespace tilewright
