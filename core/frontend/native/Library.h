#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// The text of a file of library/, by its path there.
std::optional<StringRef> findLibrarySource(StringRef path);

/// Makes the module `_native`, whose functions are written in C++.
void addNativeModule(Interpreter &interpreter);

} // namespace tilewright::frontend
