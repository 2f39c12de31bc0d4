// Backends that live in shared libraries; see docs/guides/adding-a-backend.md.

#pragma once

#include "core/Version.h"
#include "core/compile/Target.h"

namespace tilewright {

struct BackendPlugin {
  /// The C++ interfaces may change with any release, so this must match.
  const char *version;
  void (*registerTargets)(TargetRegistry &registry);
};

/// Loads each library that --load-backend names. A backend brings flags of its
/// own, so a tool calls this before it parses its command line.
llvm::Error loadBackends(int argc, char **argv, TargetRegistry &registry);

} // namespace tilewright

/// Makes a library a backend. `function` takes a TargetRegistry to add to.
#define TILEWRIGHT_BACKEND(function)                                           \
  extern "C" const tilewright::BackendPlugin tilewrightBackend = {             \
      tilewright::kVersion, function}
