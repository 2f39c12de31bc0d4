#include "core/compile/Plugin.h"

#include "core/support/Error.h"
#include "core/support/InputFiles.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"

#include <dlfcn.h>

using namespace llvm;

namespace tilewright {

/// The library stays loaded for good.
static Error loadBackend(const std::string &path, TargetRegistry &registry) {
  // Without a slash, dlopen would search the system's folders and not this one.
  bool isHere = !StringRef(path).contains('/') && sys::fs::exists(path);
  void *library = dlopen((isHere ? "./" + path : path).c_str(), RTLD_NOW);
  if (!library)
    return makeError("cannot load the backend: {0}", dlerror());
  const auto *plugin =
      static_cast<const BackendPlugin *>(dlsym(library, "tilewrightBackend"));
  if (!plugin)
    return makeError("{0} is not a backend: it lacks TILEWRIGHT_BACKEND", path);
  if (StringRef(plugin->version) != kVersion)
    return makeError("{0} was built for Tilewright {1}, but this is {2}", path,
                     plugin->version, kVersion);
  plugin->registerTargets(registry);
  return Error::success();
}

Error loadBackends(int argc, char **argv, TargetRegistry &registry) {
  BumpPtrAllocator allocator;
  SmallVector<const char *> words(argv + 1, argv + argc);
  if (Error error = cl::ExpansionContext(allocator, cl::TokenizeGNUCommandLine)
                        .expandResponseFiles(words))
    return error;
  for (auto [index, word] : enumerate(words)) {
    auto [flag, library] = StringRef(word).split('=');
    if (flag != "--load-backend" && flag != "-load-backend")
      continue;
    if (flag == word && index + 1 < words.size())
      library = words[index + 1];
    if (library.empty())
      return makeError("--load-backend needs a library");
    noteInputFile(library.str());
    if (Error error = loadBackend(library.str(), registry))
      return error;
  }
  return Error::success();
}

} // namespace tilewright
