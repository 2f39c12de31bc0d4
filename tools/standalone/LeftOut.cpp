// lld links LLVM's plug-ins, for link-time optimization, which Tilewright never
// asks for. Defining this one's entry keeps its archives out of the library.

#include "llvm/Plugins/PassPlugin.h"

// NOLINTNEXTLINE(misc-use-internal-linkage): LLVM declares it by itself.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder &) {}};
}
