#include "core/frontend/native/Library.h"

#include "core/frontend/eval/Module.h"
#include "core/frontend/native/Native.h"

namespace tilewright::frontend {

std::optional<StringRef> findLibrarySource(StringRef path) {
  static const llvm::StringMap<StringRef> sources = {
#include "core/frontend/Sources.inc"
  };
  auto found = sources.find(path);
  return found == sources.end() ? std::nullopt : std::optional(found->second);
}

void addNativeModule(Interpreter &interpreter) {
  NativeTable natives;
  for (auto add : {addBlockNatives, addCombinerNatives, addDotNatives,
                   addElementwiseNatives, addMemoryNatives, addProgramNatives,
                   addPythonNatives, addShapeNatives, addTextNatives})
    add(natives);
  std::string text;
  for (StringRef signature : natives.keys())
    text += llvm::formatv("def {0}: pass\n", signature);
  Module *module = createModule(interpreter, "_native", "_native.py", text,
                                /*isLibrary=*/true);
  interpreter.getModules()["_native"] = module;
  for (const auto &[signature, native] : natives) {
    Object *stub = findGlobal(interpreter, *module, signature.split('(').first);
    llvm::cast<Function>(stub)->native = native;
  }
}

} // namespace tilewright::frontend
