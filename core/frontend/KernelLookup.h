#pragma once

#include "core/frontend/eval/Module.h"

namespace tilewright::frontend {

/// Where a file stands among Python's packages.
struct PackagePlace {
  /// "fla.ops.chunk" for /site/fla/ops/chunk.py, if fla is a package.
  std::string moduleName;
  /// "/site" then, and otherwise the file's own folder.
  std::string root;
  std::string folder;
};

PackagePlace findPackagePlace(StringRef path);

/// The `@triton.jit` function `name`, which may be `owner.name` for one in a
/// class or function. An empty name selects the only one that no other uses.
Function *findKernel(Interpreter &interpreter, Module &module, StringRef name);

} // namespace tilewright::frontend
