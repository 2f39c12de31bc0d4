// Finds and parses modules, without running them.

#pragma once

#include "core/frontend/eval/Module.h"

namespace tilewright::frontend {

/// A module of the built-in library, or else of the search directories. Null,
/// with no exception, if it is in neither.
Module *findModule(Interpreter &interpreter, StringRef name);

/// Whether the library has a file for the module `name`.
bool isBuiltInModule(Interpreter &interpreter, StringRef name);

/// Whether the table `table` of library/_names.py lists `name`.
bool isListed(Interpreter &interpreter, StringRef table, StringRef name);

} // namespace tilewright::frontend
