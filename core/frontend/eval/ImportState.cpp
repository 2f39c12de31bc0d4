#include "core/frontend/eval/ImportState.h"

#include "core/frontend/eval/Module.h"
#include "core/frontend/eval/Unknown.h"

namespace tilewright::frontend {

/// The object that `sys` has made for itself. Null if nothing has used `sys`.
static Instance *findOwnObject(Interpreter &interpreter, StringRef name) {
  Module *sys = interpreter.getModules().lookup("sys");
  return sys ? dyn_cast_if_present<Instance>(
                   sys->globals->variables.lookup(name))
             : nullptr;
}

static std::vector<std::string> readFolders(Object *entries) {
  std::vector<std::string> folders;
  if (auto *sequence = dyn_cast_if_present<Sequence>(entries))
    for (Object *entry : sequence->items)
      if (auto *folder = dyn_cast<StringObject>(entry))
        folders.push_back(folder->value.empty() ? "." : folder->value);
  return folders;
}

AddedFolders getAddedFolders(Interpreter &interpreter) {
  Instance *path = findOwnObject(interpreter, "_path");
  if (!path)
    return {};
  if (path->lostBy)
    return {.doubt = path->lostBy};
  Object *front = path->fields.lookup("_front");
  if (auto *unknown = dyn_cast_if_present<Unavailable>(front))
    return {.doubt = unknown};
  Object *bound =
      interpreter.getModules().lookup("sys")->globals->variables.lookup("path");
  if (auto *unknown = dyn_cast_if_present<Unavailable>(bound))
    return {.doubt = unknown};
  if (bound != path) {
    interpreter.raise("ImportError", "'sys.path' was replaced");
    return {.doubt = deferException(interpreter)};
  }
  return {readFolders(front), readFolders(path->fields.lookup("_back"))};
}

bool requireUnreplaced(Interpreter &interpreter, StringRef name) {
  Instance *modules = findOwnObject(interpreter, "_modules");
  // `importlib.import_module` acts for its caller.
  const Frame *frame = &interpreter.getFrame();
  while (frame->caller && frame->function && frame->isLibrary())
    frame = frame->caller;
  const Module *importer = frame->module;
  StringRef package = name.split('.').first;
  // There is no kernel without Triton.
  if (!modules || !importer || importer->isLibrary || package == "triton")
    return true;
  // See `SkipAnalysis::loseModuleEntry`.
  Module *found = interpreter.getModules().lookup(name);
  bool mayBeAnyName = modules->fields.lookup("*") && found &&
                      !found->isLibrary &&
                      package != importer->name.split('.').first;
  if (!mayBeAnyName && !modules->fields.lookup(name))
    return true;
  interpreter.raise("ImportError",
                    "'sys.modules' may have another module, or none, for '{0}'",
                    name);
  return false;
}

} // namespace tilewright::frontend
