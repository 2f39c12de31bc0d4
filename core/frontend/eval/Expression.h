#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// Evaluates an expression in the running frame. Constants are computed at
/// once; anything that involves a tensor adds operations to the kernel.
Object *evaluate(Interpreter &interpreter, const Node &node);

/// Appends the values of `nodes` to `items`, unpacking any `*item`.
void evaluateItems(Interpreter &interpreter, ArrayRef<const Node *> nodes,
                   Objects &items);

/// The values of the children of `node`: `a` and `b` of `a[b]`.
Objects evaluateOperands(Interpreter &interpreter, const Node &node);

/// Raises, for a construct that the frontend does not evaluate.
std::nullptr_t raiseUnsupported(Interpreter &interpreter, StringRef construct);

} // namespace tilewright::frontend
