#pragma once

#include "core/frontend/eval/ModuleSearch.h"

namespace tilewright::frontend {

/// An import that is performed when its name is used. Such are the library's
/// own, and those from one installed package into another, which may be huge.
struct PendingImport : ObjectOfKind<ObjectKind::PendingImport> {
  /// Absolute and dotted.
  StringRef module;
  /// The `x` of `from module import x`; empty for the module itself.
  StringRef member;
  /// Whether this is `import a.b`, which gives `a`.
  bool givesPackage = false;
  /// The `Alias`, and the module that it is in.
  const Node *alias = nullptr;
  Module *importer = nullptr;
  Object *result = nullptr;
  bool isUnderway = false;
};

/// Finds and runs a module and the packages above it. Under a handler, raises
/// if it is not known whether that succeeds.
Module *importModule(Interpreter &interpreter, StringRef name);

/// The value of a global, or a submodule. Null, with no exception, if there is
/// none.
Object *findModuleMember(Interpreter &interpreter, Module &module,
                         StringRef name);

/// What `from module import *` supplies for `name`, of a built-in module.
Object *findExportedMember(Interpreter &interpreter, Module &module,
                           StringRef name);

/// Raises for a member that `findModuleMember` has not found. The exception is
/// exact if the real module lacks it too.
std::nullptr_t raiseMissingMember(Interpreter &interpreter, Module &module,
                                  StringRef name, StringRef type);

/// A global of a built-in module, which must exist.
Object *getLibraryName(Interpreter &interpreter, StringRef module,
                       StringRef name);

/// What one `Alias` of an `Import` or an `ImportFrom` in `importer` asks for.
PendingImport *makeImport(Interpreter &interpreter, Module &importer,
                          const Node &statement, const Node &alias);

/// The imported value, or `Unavailable`. Null if the import needs itself.
Object *performImport(Interpreter &interpreter, PendingImport &import);

/// Whether host code leaves this import pending.
bool isLazyImport(Interpreter &interpreter, const PendingImport &import);

/// Runs an `Import` or an `ImportFrom`. If it is not known whether that raises,
/// binds the names as if it did not, and then raises under a handler.
void executeImport(Interpreter &interpreter, const Node &statement);

} // namespace tilewright::frontend
