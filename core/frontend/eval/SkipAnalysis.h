// Finds what skipped code may change, from its text and the objects that exist.
//
// An expression such as `TABLE["a"].sizes` is followed to the objects that it
// may stand for, which are then exposed to the use that the code makes of them.
// Locals are not tracked: a value escapes when it flows into one. So
//
//   torch.zeros(TABLE["a"].sizes[0])   loses nothing,
//   torch.zeros(TABLE["a"].sizes)      loses that list, and
//   atexit.register(reset)             loses what `reset` may change.
//
// A function that escapes, like `reset`, may be called whenever code is skipped
// again. Its expressions are watched, and visited anew once what they read has
// changed.

#pragma once

#include "core/frontend/eval/Module.h"

#include <deque>

namespace tilewright::frontend {

class SkipAnalysis {
public:
  /// Starts in the running frame.
  SkipAnalysis(Interpreter &interpreter, Unavailable &cause);

  void visit(const Node &node, Use use);
  void expose(ArrayRef<Object *> objects, Use use);
  /// Works off all that those two have found.
  void finish();

private:
  /// Where the code that is being visited would run.
  struct Place {
    Module *module = nullptr;
    std::shared_ptr<Scope> scope;
    /// Whether it may also run at any later time.
    bool isKept = false;
    /// The body that it is part of, and the expression being followed, if kept.
    const Node *body = nullptr;
    Watcher watcher;
  };

  struct Exposure {
    Object *object;
    Use use;
    Place place;
  };

  // SkippedCode.cpp: statements and expressions.
  void visitAll(ArrayRef<const Node *> nodes, Use use);
  void visitStatement(const Node &node);
  void visitComprehension(const Node &node, Use use);
  void visitDefinition(const Node &node);
  void visitBody(const Node &definition, Place inner);
  void visitImport(const Node &statement);
  Objects followImport(StringRef module);
  /// A scope that exists only for this analysis.
  std::shared_ptr<Scope> makeOverlay(const Node &definition,
                                     std::shared_ptr<Scope> parent);

  // SkippedAccess.cpp: names, attributes, items and calls.
  void visitAccess(const Node &node, Use use);
  /// The known objects that `node` may stand for.
  Objects follow(const Node &node);
  Objects followName(StringRef name);
  Objects followAttribute(ArrayRef<Object *> owners, StringRef name);
  void followMember(Object *owner, Class &type, StringRef name, Objects &found);
  Objects followSelf();
  Objects followItem(const Node &node);
  Objects followCall(const Node &node);
  std::optional<Objects> followBuiltinCall(const Node &node);
  bool isBuiltin(const Node &callee);
  /// Whether `node` is `globals()`, or a call that gives the same here.
  bool isNamespaceCall(const Node &node) const;
  /// The modules that `frame.f_globals` or `f.__globals__` may stand for.
  Objects followForeignGlobals(const Node &node);
  /// For a call of `exec` or `eval`.
  void visitCodeInText(const Node &call);
  void visitTarget(const Node &target);
  /// The text of a literal, or of a name that holds a string.
  std::optional<StringRef> findText(const Node &node);
  /// For an assignment to `sys.modules[key]`.
  void loseModuleEntry(Object *modules, const Node &key);
  /// For `mock.patch("module.name")`.
  void losePatched(StringRef target);
  /// Empty unless `node` calls a method of `sys.path` or `sys.modules`.
  std::optional<Objects> followImportStateCall(const Node &node);
  void loseName(StringRef name, ArrayRef<Object *> candidates = {});
  void loseAttribute(ArrayRef<Object *> owners, StringRef name);
  void loseVariable(const void *owner, Variables &variables, StringRef name,
                    ArrayRef<Object *> candidates = {});
  void watch(const void *owner, StringRef name);

  // SkippedObjects.cpp: what each use does to each kind of object.
  void apply(Object *object, Use use);
  void applyToItems(Object *container, ArrayRef<Object *> items, Use use);
  void applyToFunction(Function &function, Object *self, Use use);
  void applyToClass(Class &type, Use use);
  void applyToInstance(Instance &instance, Use use);
  void applyToIterator(Iterator &iterator);
  void applyToModule(Module &module, Use use);
  void exposeVariables(const Variables &variables, Use use);
  /// All variables of `scope` and those around it escape, but one is only read.
  void exposeScopes(const Scope *scope, StringRef readName = "");
  void lose(Object *object);

  Interpreter &interpreter;
  Unavailable &cause;
  Place place;
  std::deque<Exposure> pending;
  /// The objects exposed so far, with the use and whether it may come later.
  llvm::DenseSet<std::pair<const Object *, unsigned>> exposed;
  llvm::DenseSet<std::pair<const void *, const Object *>> called;
  /// The arguments of `exec` and `eval` that are being visited.
  llvm::DenseSet<StringRef> runningTexts;
};

/// Whether a method of this name leaves a container of the library as it is.
bool isReadingMethod(StringRef name);

} // namespace tilewright::frontend
