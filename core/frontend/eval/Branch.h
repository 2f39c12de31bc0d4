// Branches on a tensor, which become `scf.if`.
//
// A `return` under such a branch has no jump to become. It sets a flag instead,
// and the statements after the branch run under a second one:
//
//   if pid >= n:        %returned = scf.if %cond { true } else { false }
//       return          scf.if %returned {} else {
//   tl.store(...)         tt.store ...
//                       }
//
// Canonicalization then folds the flag back into the condition.

#pragma once

#include "core/frontend/eval/Statement.h"

namespace tilewright::frontend {

/// Runs the statements of side 0 (then) or side 1 (else).
using SideFunction = llvm::function_ref<Flow(size_t side)>;

/// Builds a branch on `condition`, whose sides may bind `names`.
Flow executeSides(Interpreter &interpreter, Tensor condition,
                  const NameSet &names, SideFunction run);

/// Runs `statements` only where the running frame has not returned.
Flow executeUnlessReturned(Interpreter &interpreter,
                           ArrayRef<const Node *> statements);

/// `whenTrue if condition else whenFalse`.
Object *evaluateAtRunTime(Interpreter &interpreter, Tensor condition,
                          const Node &whenTrue, const Node &whenFalse);

/// The int1 scalar that tells whether `tensor` is true.
Tensor toCondition(TensorBuilder &builder, Tensor tensor);

} // namespace tilewright::frontend
