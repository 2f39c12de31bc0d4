#include "core/frontend/eval/Import.h"

#include "core/frontend/eval/Call.h"
#include "core/frontend/eval/Collection.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/ImportState.h"
#include "core/frontend/eval/Names.h"
#include "core/frontend/eval/Unknown.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {

/// Runs `name` and the packages above it. `doubt` is set if that may raise.
static Module *runWithPackages(Interpreter &interpreter, StringRef name,
                               Unavailable *&doubt) {
  Interpreter::Descent descent(interpreter, Interpreter::Descent::kHeavy);
  auto [parentName, leaf] = name.rsplit('.');
  Module *parent = descent && !leaf.empty()
                       ? runWithPackages(interpreter, parentName, doubt)
                       : nullptr;
  Module *module = findModule(interpreter, name);
  if (!requireUnreplaced(interpreter, name))
    return nullptr;
  if (!module)
    return interpreter.raise("ModuleNotFoundError",
                             "the module '{0}' is neither built in nor in a "
                             "folder that is searched (see -I)",
                             name);
  if (!module->isLibrary) {
    bool isFirstImport = module->state == Module::State::Waiting;
    runModule(interpreter, *module);
    if (parent && isFirstImport && !interpreter.hasFailed())
      parent->globals->variables[module->name.rsplit('.').second] = module;
  }
  HostState &state = interpreter.getHostState();
  // Had it raised, the program would have ended here.
  const Module *importer = interpreter.getFrame().module;
  if (state.handlers == 0 && !state.isImportHandled &&
      !state.speculation.cause && !(importer && importer->isLibrary))
    module->doubt = nullptr;
  if (module->doubt)
    doubt = state.lastFailure = module->doubt;
  return interpreter.hasFailed() ? nullptr : module;
}

Module *importModule(Interpreter &interpreter, StringRef name) {
  Unavailable *doubt = nullptr;
  Module *module = runWithPackages(interpreter, name, doubt);
  if (module && doubt && interpreter.getHostState().handlers > 0)
    return resumeFailure(interpreter, *doubt);
  return module;
}

/// Calls the module's `__getattr__`, if it has one.
static Object *computeMember(Interpreter &interpreter, Module &module,
                             StringRef name) {
  Object *compute =
      resolveBinding(interpreter, "__getattr__",
                     module.globals->variables.lookup("__getattr__"));
  if (!compute)
    return nullptr;
  Object *member =
      call(interpreter, compute, {interpreter.makeString(name.str())});
  if (!module.isLibrary)
    interpreter.catchException("AttributeError");
  // The library declines a name with None.
  return module.isLibrary && isa_and_present<NoneObject>(member) ? nullptr
                                                                 : member;
}

static Module *findChild(Interpreter &interpreter, Module &module,
                         StringRef name) {
  std::string dotted = (module.name + "." + name).str();
  if (module.isLibrary ? !isBuiltInModule(interpreter, dotted)
                       : module.directory.empty())
    return nullptr;
  return findModule(interpreter, dotted);
}

Object *findModuleMember(Interpreter &interpreter, Module &module,
                         StringRef name) {
  if (Object *bound = findGlobal(interpreter, module, name)) {
    if (!module.isLibrary && module.state == Module::State::Done)
      noteForeignRead(interpreter, module.globals->variables, name);
    // A name that may be unbound is no error then, but has another value.
    int &handlers = interpreter.getHostState().handlers;
    llvm::SaveAndRestore probing(
        handlers, handlers + module.globals->variables.contains("__getattr__"));
    if (Object *value = resolveBinding(interpreter, name, bound))
      return value;
  }
  if (module.openedBy)
    return resolveBinding(interpreter, name, module.openedBy);
  if (interpreter.hasFailed())
    return nullptr;
  if (Object *member = computeMember(interpreter, module, name))
    return member;
  // Skipped code may have imported it, so only a handler could tell.
  Module *child = findChild(interpreter, module, name);
  if (!child || child->isLibrary)
    return child;
  return interpreter.getHostState().handlers > 0
             ? nullptr
             : importModule(interpreter, child->name);
}

Object *findExportedMember(Interpreter &interpreter, Module &module,
                           StringRef name) {
  if (name.starts_with("_"))
    return nullptr;
  Object *bound = findGlobal(interpreter, module, name);
  Object *member = bound ? resolveBinding(interpreter, name, bound)
                         : computeMember(interpreter, module, name);
  return isa_and_present<Module>(member) ? nullptr : member;
}

/// Whether the module that CPython would import lacks `name` too.
static bool isCertainlyMissing(Interpreter &interpreter, Module &module,
                               StringRef name, StringRef type) {
  if (module.isLibrary)
    return isListed(interpreter, "absent", (module.name + "." + name).str());
  // A package may have a compiled submodule of that name.
  return module.state == Module::State::Done && !name.starts_with("__") &&
         module.starImports.empty() &&
         (module.directory.empty() ||
          (type != "ImportError" && !findChild(interpreter, module, name)));
}

std::nullptr_t raiseMissingMember(Interpreter &interpreter, Module &module,
                                  StringRef name, StringRef type) {
  if (interpreter.hasFailed())
    return nullptr;
  if (module.isLibrary && !module.name.starts_with("triton"))
    return interpreter.raise(type, "'{0}.{1}' is not built in", module.name,
                             name);
  bool isExact = isCertainlyMissing(interpreter, module, name, type);
  std::string message =
      llvm::formatv("the module '{0}' has no {1} '{2}'{3}", module.name,
                    type == "ImportError" ? "name" : "attribute", name,
                    suggest(name, getGlobalNames(module)));
  return interpreter.raiseText(type, message, isExact);
}

Object *getLibraryName(Interpreter &interpreter, StringRef module,
                       StringRef name) {
  Module *library = findModule(interpreter, module);
  if (!library)
    return nullptr;
  return resolveBinding(interpreter, name,
                        findGlobal(interpreter, *library, name));
}

static Object *importNow(Interpreter &interpreter, const PendingImport &import,
                         Unavailable *&doubt) {
  Module *module = runWithPackages(interpreter, import.module, doubt);
  if (module && import.givesPackage)
    return findModule(interpreter, import.module.split('.').first);
  if (!module || import.member.empty())
    return module;
  Object *bound = findGlobal(interpreter, *module, import.member);
  // An unknown value stays as it is, with all that it may lead to.
  if (auto *unknown = dyn_cast_if_present<Unavailable>(bound);
      unknown && !unknown->ifBound)
    return doubt = unknown;
  if (!bound && findChild(interpreter, *module, import.member))
    return runWithPackages(interpreter,
                           (import.module + "." + import.member).str(), doubt);
  if (Object *member = findModuleMember(interpreter, *module, import.member))
    return member;
  return raiseMissingMember(interpreter, *module, import.member, "ImportError");
}

static bool isInstalled(const Module &module) {
  StringRef path = module.file ? module.file->getPath() : module.directory;
  return path.contains("site-packages/") || path.contains("dist-packages/");
}

bool isLazyImport(Interpreter &interpreter, const PendingImport &import) {
  StringRef package = import.module.split('.').first;
  if (import.importer->isLibrary)
    return true;
  if (isListed(interpreter, "third_party", package))
    return !isBuiltInModule(interpreter, import.module);
  if (!isInstalled(*import.importer) ||
      package == import.importer->name.split('.').first)
    return false;
  Module *found = findModule(interpreter, package);
  interpreter.catchException();
  return found && isInstalled(*found);
}

/// Whether host code of `user` that needs a pending import gets it.
static bool isWorthReading(Interpreter &interpreter,
                           const PendingImport &import, const Module &user) {
  StringRef package = import.module.split('.').first;
  return package == user.name.split('.').first ||
         (user.isMain && !isListed(interpreter, "third_party", package));
}

Object *performImport(Interpreter &interpreter, PendingImport &import) {
  if (import.result || import.isUnderway || interpreter.hasFailed())
    return import.result;
  const Frame &user = interpreter.getFrame();
  if (!import.importer->isLibrary && user.isHost() &&
      !isWorthReading(interpreter, import, *user.module)) {
    interpreter.raise("ImportError",
                      "the module '{0}' is not built in, and is not read for "
                      "host code",
                      import.module);
    return deferException(interpreter);
  }
  bool isInKernel = user.isInKernel;
  llvm::SaveAndRestore underway(import.isUnderway, true);
  Frame frame{.module = import.importer,
              .scope = import.importer->globals,
              .at = import.alias};
  auto running = interpreter.enter(frame);
  Unavailable *doubt = nullptr;
  import.result = importNow(interpreter, import, doubt);
  if (import.importer->isLibrary)
    return import.result;
  if (interpreter.hasFailed())
    import.result = deferException(interpreter);
  if (isInKernel)
    interpreter.budgetKernel();
  return import.result;
}

/// Resolves the leading dots of `from ..x import y`.
static std::string getAbsoluteName(const Module &importer, StringRef name) {
  if (!name.starts_with("."))
    return name.str();
  StringRef package = importer.name;
  size_t levels = name.size() - name.ltrim('.').size();
  for (size_t i = importer.directory.empty() ? 0 : 1; i < levels; ++i)
    package = package.contains('.') ? package.rsplit('.').first : "";
  name = name.ltrim('.');
  return package.empty() ? name.str() : (package + "." + name).str();
}

PendingImport *makeImport(Interpreter &interpreter, Module &importer,
                          const Node &statement, const Node &alias) {
  auto *import =
      interpreter.make(PendingImport{.alias = &alias, .importer = &importer});
  if (statement.is(NodeKind::Import)) {
    import->module = alias.text;
    import->givesPackage = !alias.optional(0);
    return import;
  }
  std::string name = getAbsoluteName(importer, statement.text);
  import->module = interpreter.intern(StringRef(name).rtrim('.'));
  import->member = alias.text == "*" ? "" : alias.text;
  // Outside any package, `from . import x` can only mean a neighbouring file.
  if (import->module.empty())
    std::swap(import->module, import->member);
  return import;
}

static void importAllBuiltIn(Interpreter &interpreter, Module &source) {
  Module &importer = *interpreter.getFrame().module;
  interpreter.raise("ImportError", "only some names of '{0}' are built in",
                    source.name);
  Unavailable *partial = deferException(interpreter);
  // The library has all the names of these that could hide another.
  bool isComplete = source.name == "math" || source.name == "typing" ||
                    source.name.starts_with("triton");
  if (!isComplete || interpreter.getHostState().speculation.cause)
    importUnknownNames(interpreter, importer, *partial);
  importer.openedBy = makeUnknown(interpreter, *partial);
  if (interpreter.getHostState().speculation.cause)
    return;
  for (StringRef name : getGlobalNames(importer))
    if (Object *member = findExportedMember(interpreter, source, name))
      storeName(interpreter, name, member);
  importer.starImports.push_back({&source});
  notifyWatchers(interpreter, importer.globals.get(), "");
}

static void importAll(Interpreter &interpreter, Module &source) {
  if (source.isLibrary)
    return importAllBuiltIn(interpreter, source);
  Module &importer = *interpreter.getFrame().module;
  Object *listed = resolveBinding(interpreter, "__all__",
                                  source.globals->variables.lookup("__all__"));
  std::vector<StringRef> names;
  if (listed) {
    for (Object *item : iterate(interpreter, listed))
      if (auto *name = dyn_cast<StringObject>(item))
        names.emplace_back(name->value);
  } else if (source.openedBy) {
    resumeFailure(interpreter, *source.openedBy);
  } else {
    names = getGlobalNames(source);
    llvm::erase_if(names, [](StringRef name) { return name.starts_with("_"); });
  }
  for (StringRef name : names) {
    Object *bound = source.globals->variables.lookup(name);
    if (!bound)
      bound = findModuleMember(interpreter, source, name);
    if (interpreter.hasFailed())
      return;
    // If the source does not bind it after all, the old meaning stays.
    Object *old = findGlobal(interpreter, importer, name);
    if (auto *unknown = dyn_cast_if_present<Unavailable>(bound);
        unknown && (old || findBuiltin(interpreter, name)))
      bound = makeUnknown(interpreter, *unknown, {old, unknown});
    if (bound)
      storeName(interpreter, name, bound);
  }
}

static void executeStarImport(Interpreter &interpreter,
                              const PendingImport &import,
                              Unavailable *&doubt) {
  if (Module *source = runWithPackages(interpreter, import.module, doubt))
    importAll(interpreter, *source);
  if (!hasHitUnknown(interpreter))
    return;
  doubt = deferException(interpreter);
  importUnknownNames(interpreter, *import.importer, *doubt);
}

static Object *importAlias(Interpreter &interpreter, PendingImport &import,
                           Unavailable *&doubt) {
  const HostState &state = interpreter.getHostState();
  if (isLazyImport(interpreter, import)) {
    if (import.importer->isLibrary)
      return &import;
    interpreter.raise("ImportError",
                      "it is not known whether '{0}' can be imported",
                      import.module);
    doubt = deferException(interpreter);
    StringRef package = import.module.split('.').first;
    if (import.givesPackage && isBuiltInModule(interpreter, package))
      return findModule(interpreter, package);
    return &import;
  }
  Object *value = importNow(interpreter, import, doubt);
  if (value || !interpreter.hasFailed())
    return value;
  if (interpreter.getException().isExact &&
      (state.handlers > 0 || state.isImportHandled)) {
    interpreter.getException().isExact = !doubt;
    if (!doubt)
      return nullptr;
  }
  doubt = deferException(interpreter);
  if (!requireUnreplaced(interpreter, import.module.split('.').first))
    return doubt = deferException(interpreter);
  // `import a.b` gives `a`, whatever `b` is.
  Module *package =
      interpreter.getModules().lookup(import.module.split('.').first);
  return import.givesPackage && package ? static_cast<Object *>(package)
                                        : doubt;
}

void executeImport(Interpreter &interpreter, const Node &statement) {
  Frame &frame = interpreter.getFrame();
  Unavailable *doubt = nullptr;
  for (const Node *alias : statement.children) {
    llvm::SaveAndRestore at(frame.at, alias);
    PendingImport *import =
        makeImport(interpreter, *frame.module, statement, *alias);
    if (alias->text == "*")
      executeStarImport(interpreter, *import, doubt);
    else if (Object *value = importAlias(interpreter, *import, doubt))
      storeName(interpreter, getBoundName(*alias), value);
    if (interpreter.hasFailed())
      return;
  }
  if (doubt && interpreter.getHostState().handlers > 0 && !frame.isLibrary())
    resumeFailure(interpreter, *doubt);
}

} // namespace tilewright::frontend
