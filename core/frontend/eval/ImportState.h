// What host code has done to `sys.path` and `sys.modules` (see library/sys.py).

#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// The folders that host code has added to `sys.path`.
struct AddedFolders {
  std::vector<std::string> front;
  std::vector<std::string> back;
  /// Set if any folder may have come first.
  const Unavailable *doubt = nullptr;
};

AddedFolders getAddedFolders(Interpreter &interpreter);

/// Raises and gives false if `sys.modules[name]` may have been replaced.
bool requireUnreplaced(Interpreter &interpreter, StringRef name);

} // namespace tilewright::frontend
