#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// `left op right`, on constants at once and on tensors at run time.
Object *applyOperator(Interpreter &interpreter, Operator op, Object *left,
                      Object *right);

/// `left op= right`, which gives the new value of `left`.
Object *applyInPlace(Interpreter &interpreter, Operator op, Object *left,
                     Object *right);

/// `op operand`.
Object *applyOperator(Interpreter &interpreter, Operator op, Object *operand);

/// `bool(object)`, or false for null. Raises for a run-time value.
bool isTruthy(Interpreter &interpreter, Object *object);

/// `left == right` at compile time, where a tensor equals only itself.
bool areEqual(Interpreter &interpreter, Object *left, Object *right);

/// Empty unless `object` is a tensor or a number.
std::optional<Operand> asOperand(Object *object);

} // namespace tilewright::frontend
