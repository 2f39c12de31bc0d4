#include "core/frontend/eval/Module.h"

#include "core/frontend/eval/Import.h"
#include "core/frontend/eval/Statement.h"
#include "core/frontend/eval/Unknown.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {

Module *makeModule(Interpreter &interpreter, StringRef name, bool isLibrary) {
  auto *module = interpreter.make(
      Module{.name = interpreter.intern(name), .isLibrary = isLibrary});
  module->globals = interpreter.makeScope(Scope::Kind::Module);
  module->globals->variables["__name__"] = interpreter.makeString(name.str());
  return module;
}

Module *createModule(Interpreter &interpreter, StringRef name, std::string path,
                     std::string text, bool isLibrary) {
  Module *module = makeModule(interpreter, name, isLibrary);
  module->file =
      std::make_unique<python::SourceFile>(std::move(path), std::move(text));
  if (const std::optional<python::SyntaxError> &error =
          module->file->getError())
    return interpreter.rethrow({.type = "SyntaxError",
                                .message = error->message,
                                .site = {module->file.get(), error->source}});
  return module;
}

static void runUserStatements(Interpreter &interpreter, Module &module) {
  HostState &state = interpreter.getHostState();
  for (const Node *statement : module.file->getBody().children) {
    interpreter.budgetStatement();
    executeBlock(interpreter, statement);
    if (interpreter.hasFailed()) {
      if (state.isImportHandled && interpreter.getException().isExact &&
          !state.lastFailure)
        return;
      llvm::SaveAndRestore at(interpreter.getFrame().at, statement);
      skipCode(interpreter, *deferException(interpreter), statement);
    }
    // The program may have left this module for the handler.
    if (state.isImportHandled && state.lastFailure)
      state.speculation = {state.lastFailure, module.globals->serial};
  }
}

static void repeatDoubtfulStores(Interpreter &interpreter, Module &module) {
  for (const DoubtfulStore &store : module.doubtfulStores) {
    Object *&value = (*store.variables)[store.name];
    value = makeUnknown(interpreter, *store.cause, value);
  }
  if (!interpreter.getHostState().speculation.cause)
    module.doubtfulStores.clear();
}

void noteForeignRead(Interpreter &interpreter, const Variables &variables,
                     StringRef name) {
  if (auto *reads = interpreter.getHostState().foreignReads)
    reads->push_back(
        {&variables, interpreter.intern(name), variables.lookup(name)});
}

static void checkForeignReads(Interpreter &interpreter, Module &module) {
  if (module.state != Module::State::Done || interpreter.hasFailed())
    return;
  auto changed =
      llvm::find_if(module.foreignReads, [](const ForeignRead &read) {
        return !isa_and_present<Unavailable>(read.value) &&
               read.variables->lookup(read.name) != read.value;
      });
  bool hasChanged = changed != module.foreignReads.end();
  if (hasChanged) {
    interpreter.raise("ImportError",
                      "it is not known whether '{0}' is imported before or "
                      "after '{1}' changes",
                      module.name, changed->name);
    loseGlobals(interpreter, module, *deferException(interpreter));
  }
  if (hasChanged || !interpreter.getHostState().speculation.cause)
    module.foreignReads.clear();
}

void runModule(Interpreter &interpreter, Module &module) {
  repeatDoubtfulStores(interpreter, module);
  checkForeignReads(interpreter, module);
  if (module.state != Module::State::Waiting || !module.file)
    return;
  module.state = Module::State::Running;
  module.globals->serial = interpreter.takeSerial();
  HostState &state = interpreter.getHostState();
  llvm::SaveAndRestore isHandled(state.isImportHandled,
                                 state.isImportHandled || state.handlers > 0);
  llvm::SaveAndRestore handlers(state.handlers, 0);
  llvm::SaveAndRestore speculation(state.speculation);
  llvm::SaveAndRestore<Unavailable *> failure(state.lastFailure, nullptr);
  Frame frame{.module = &module, .scope = module.globals};
  auto running = interpreter.enter(frame);
  frame.depth = 0;
  size_t earlierObjects = interpreter.countObjects();
  if (module.isLibrary) {
    state.speculation = {};
    interpreter.runUnbudgeted(
        [&] { executeBlock(interpreter, module.file->getBody().children); });
  } else {
    size_t earlierStores = state.doubtfulStores.size();
    llvm::SaveAndRestore reads(state.foreignReads, speculation.get().cause
                                                       ? &module.foreignReads
                                                       : nullptr);
    runUserStatements(interpreter, module);
    if (reads.get())
      llvm::append_range(*reads.get(), module.foreignReads);
    for (const DoubtfulStore &store :
         ArrayRef(state.doubtfulStores).drop_front(earlierStores))
      if (speculation.get().cause && store.serial < speculation.get().since)
        module.doubtfulStores.push_back(store);
    module.doubt = state.lastFailure;
  }
  // A module outlives the alternative that happened to import it first.
  if (speculation.get().cause) {
    interpreter.ageObjectsAfter(earlierObjects);
    module.globals->serial = Interpreter::kOldestSerial;
  }
  notifyWatchers(interpreter, &interpreter.getModules(), module.name);
  // As in Python, the next import of a module that has raised starts afresh.
  module.state =
      interpreter.hasFailed() ? Module::State::Waiting : Module::State::Done;
  if (interpreter.hasFailed())
    module.globals->variables.remove_if(
        [](const auto &variable) { return variable.first != "__name__"; });
}

Object *findGlobal(Interpreter &interpreter, Module &module, StringRef name) {
  if (module.isLibrary)
    runModule(interpreter, module);
  if (Object *bound = module.globals->variables.lookup(name))
    return bound;
  for (const StarImport &import : llvm::reverse(module.starImports))
    if (Object *member = findExportedMember(interpreter, *import.source, name))
      return import.lostBy ? import.lostBy : member;
  return nullptr;
}

std::vector<StringRef> getGlobalNames(const Module &module) {
  std::vector<StringRef> names;
  for (auto [name, value] : module.globals->variables)
    if (value)
      names.push_back(name);
  llvm::sort(names);
  return names;
}

void loseGlobals(Interpreter &interpreter, Module &module,
                 const Unavailable &cause) {
  module.openedBy = makeUnknown(interpreter, cause);
  for (StarImport &import : module.starImports)
    import.lostBy = module.openedBy;
  for (auto &[name, value] : module.globals->variables) {
    auto *imported = dyn_cast_if_present<Module>(value);
    if (value && name != "__name__" && !(imported && imported->isLibrary))
      value = makeUnknown(interpreter, cause, value);
  }
}

void importUnknownNames(Interpreter &interpreter, Module &module,
                        const Unavailable &cause) {
  loseGlobals(interpreter, module, cause);
  module.unknownStarImport = module.openedBy;
}

} // namespace tilewright::frontend
