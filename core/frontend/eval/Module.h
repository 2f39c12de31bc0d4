// A module runs from top to bottom when it is first imported, as in Python. A
// statement that fails is skipped, so host code may use anything.

#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// A `from source import *` of a built-in module. Such a module makes up names,
/// so each is looked up when it is used.
struct StarImport {
  Module *source = nullptr;
  /// Set if code that was skipped since may have rebound those names.
  Unavailable *lostBy = nullptr;
};

struct Module : ObjectOfKind<ObjectKind::Module> {
  enum class State : uint8_t { Waiting, Running, Done };

  /// Dotted: "triton.language".
  StringRef name;
  /// Null for a folder without `__init__.py`, and for a module of Python's own
  /// that the library lacks.
  std::unique_ptr<python::SourceFile> file;
  /// Where its submodules are; empty unless it is a package.
  std::string directory;
  bool isLibrary = false;
  /// Whether this is the file that the user has named.
  bool isMain = false;
  State state = State::Waiting;

  std::shared_ptr<Scope> globals;
  /// In the order in which they ran.
  llvm::SmallVector<StarImport, 0> starImports;
  /// Set if skipped code may have bound any name that `globals` lacks.
  Unavailable *openedBy = nullptr;
  /// Set if those names may also hide built-in functions.
  Unavailable *unknownStarImport = nullptr;
  /// Set while it is not known whether importing this raises.
  Unavailable *doubt = nullptr;
  /// What it has assigned elsewhere, if CPython may not have imported it yet.
  /// Any later import may be the one that does that.
  std::vector<DoubtfulStore> doubtfulStores;
  /// What it has read elsewhere then, which that import may find changed.
  std::vector<ForeignRead> foreignReads;
};

/// A module with no names.
Module *makeModule(Interpreter &interpreter, StringRef name, bool isLibrary);

/// Parses `text` as the module `name`. Raises if it has a syntax error.
Module *createModule(Interpreter &interpreter, StringRef name, std::string path,
                     std::string text, bool isLibrary = false);

/// Runs the module, unless it has started already. The user's own raises only
/// what a handler around its import can see.
void runModule(Interpreter &interpreter, Module &module);

/// Notes that the running code reads one of `variables` that are not its own.
void noteForeignRead(Interpreter &interpreter, const Variables &variables,
                     StringRef name);

/// What a global is bound to, which `resolveBinding` turns into a value. Null,
/// with no exception, if the module does not bind `name`.
Object *findGlobal(Interpreter &interpreter, Module &module, StringRef name);

/// The names that the module binds, sorted.
std::vector<StringRef> getGlobalNames(const Module &module);

/// Makes every global unknown, bound or not, but those that name built-in
/// modules: no program can do without `triton` meaning Triton.
void loseGlobals(Interpreter &interpreter, Module &module,
                 const Unavailable &cause);

/// The same for code that binds unknown names, which may also hide built-ins.
void importUnknownNames(Interpreter &interpreter, Module &module,
                        const Unavailable &cause);

} // namespace tilewright::frontend
