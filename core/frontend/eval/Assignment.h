#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// Runs an `Assign`, `AugmentedAssign`, `AnnotatedAssign` or `NamedExpression`.
///
/// In a kernel, `x = 4` makes a run-time int32, as upstream; only
/// `x: tl.constexpr = 4` keeps the constant.
void executeAssignment(Interpreter &interpreter, const Node &node);

/// Stores `value` in a name, attribute or item, or unpacks it into several.
/// If it `decays`, the numbers in it become tensors.
void bindTarget(Interpreter &interpreter, const Node &target, Object *value,
                bool decays = false);

/// Whether `annotation`, which may be null, says `tl.constexpr`.
bool isConstexprAnnotation(const Node *annotation);

} // namespace tilewright::frontend
