#pragma once

#include "core/frontend/python/Ast.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

namespace tilewright::frontend {

using NameSet = llvm::SmallSetVector<llvm::StringRef, 8>;

/// The names that `statements` may bind in their scope, as far as their text
/// tells: `x = 1`, `def x()`, `import x`, `for x in` and so on.
NameSet findBoundNames(llvm::ArrayRef<const python::Node *> statements);

/// Which names the body of a function or class has for itself.
struct ScopeFacts {
  llvm::DenseSet<llvm::StringRef> locals;
  NameSet globals;
  NameSet nonlocals;
  /// The first parameter, which `super()` stands for.
  llvm::StringRef self;
  bool isGenerator = false;
};

/// Of a `Function`, `Lambda` or `Class`.
ScopeFacts findScopeFacts(const python::Node &definition);

/// The names that the `for` clauses of a comprehension bind.
NameSet findComprehensionNames(const python::Node &comprehension);

inline bool isImport(const python::Node &statement) {
  return statement.is(python::NodeKind::Import) ||
         statement.is(python::NodeKind::ImportFrom);
}

/// Whether `statement` may go on anywhere but at the next one, without raising.
bool mayJump(const python::Node &statement);

/// Whether a `Function` is decorated with `triton.jit`, by its text.
bool hasJitDecorator(const python::Node &definition);

/// Adds every name that occurs in `node`, whether it is read or written.
void collectUsedNames(const python::Node &node, NameSet &names);

/// The name that the `Alias` of an import binds.
llvm::StringRef getBoundName(const python::Node &alias);

} // namespace tilewright::frontend
