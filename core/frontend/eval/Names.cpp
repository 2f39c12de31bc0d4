#include "core/frontend/eval/Names.h"

#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/ModuleSearch.h"
#include "core/frontend/eval/Unknown.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilewright::frontend {

Scope &findReadScope(Module &module, Scope &scope, StringRef name) {
  for (Scope *next = &scope; next; next = next->parent.get()) {
    if (next->facts && next->facts->globals.contains(name))
      break;
    if (next->variables.lookup(name))
      return *next;
    // A class body reads the global until it has bound the name itself.
    if (next->facts && next->facts->locals.contains(name))
      return next->kind == Scope::Kind::Class ? *module.globals : *next;
  }
  return *module.globals;
}

Scope &findWriteScope(Module &module, Scope &scope, StringRef name) {
  if (scope.facts && scope.facts->globals.contains(name))
    return *module.globals;
  if (scope.parent && scope.facts && scope.facts->nonlocals.contains(name))
    return findReadScope(module, *scope.parent, name);
  // What a comprehension does not bind with `for`, it binds with `:=`.
  if (scope.kind == Scope::Kind::Comprehension &&
      !scope.variables.contains(name))
    return scope.parent ? findWriteScope(module, *scope.parent, name)
                        : *module.globals;
  return scope;
}

std::shared_ptr<Scope> getClosure(const std::shared_ptr<Scope> &scope) {
  if (scope->kind == Scope::Kind::Class)
    return scope->parent;
  return scope->kind == Scope::Kind::Module ? nullptr : scope;
}

Object *findBuiltin(Interpreter &interpreter, StringRef name) {
  Module *builtins = findModule(interpreter, "builtins");
  return builtins ? findGlobal(interpreter, *builtins, name) : nullptr;
}

static std::nullptr_t raiseUndefined(Interpreter &interpreter, StringRef name) {
  if (interpreter.hasFailed())
    return nullptr;
  const Frame &frame = interpreter.getFrame();
  if (name.starts_with("__") || isListed(interpreter, "builtins", name))
    return interpreter.raise("NameError",
                             "'{0}' cannot be evaluated at compile time", name);
  std::vector<StringRef> candidates;
  for (const Scope *scope = frame.scope.get(); scope;
       scope = scope->parent.get())
    llvm::append_range(candidates, scope->variables.keys());
  llvm::append_range(candidates, getGlobalNames(*frame.module));
  return interpreter.raiseExact("NameError", "'{0}' is not defined{1}", name,
                                suggest(name, candidates));
}

static Object *loadGlobal(Interpreter &interpreter, Module &module,
                          StringRef name) {
  if (Object *bound = findGlobal(interpreter, module, name))
    return resolveBinding(interpreter, name, bound);
  if (name == "__file__" && module.file && !module.isLibrary) {
    llvm::SmallString<256> path(module.file->getPath());
    if (!llvm::sys::fs::make_absolute(path)) {
      llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
      return interpreter.makeString(path.str().str());
    }
  }
  if (module.openedBy && !findBuiltin(interpreter, name))
    return resolveBinding(interpreter, name, module.openedBy);
  Object *builtin =
      resolveBinding(interpreter, name, findBuiltin(interpreter, name));
  // `from numpy import *` replaces `max`, but no module replaces `range`.
  if (builtin && module.unknownStarImport && !isa<Class>(builtin))
    return resolveBinding(interpreter, name, module.unknownStarImport);
  return builtin ? builtin : raiseUndefined(interpreter, name);
}

Object *loadName(Interpreter &interpreter, StringRef name) {
  const Frame &frame = interpreter.getFrame();
  Scope &scope = findReadScope(*frame.module, *frame.scope, name);
  if (scope.kind == Scope::Kind::Module)
    return loadGlobal(interpreter, *frame.module, name);
  if (Object *bound = scope.variables.lookup(name))
    return resolveBinding(interpreter, name, bound);
  return interpreter.raise("UnboundLocalError",
                           "the local '{0}' has no value here", name);
}

void storeName(Interpreter &interpreter, StringRef name, Object *value) {
  const Frame &frame = interpreter.getFrame();
  Scope &scope = findWriteScope(*frame.module, *frame.scope, name);
  storeVariable(interpreter, &scope, scope.serial, scope.variables, name,
                value);
}

} // namespace tilewright::frontend
