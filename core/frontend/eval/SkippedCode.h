#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// Makes unknown, because of `cause`, all that `code` may bind or change in the
/// running frame, by itself or through the functions that it may call. `code`
/// may have run in part, or not at all. If it is an expression, its value has
/// the given `use`. No exception may be pending.
///
/// Code that cannot be read, such as PyTorch's, is taken to do anything with
/// the objects and functions that it is handed, at once or later.
void skipCode(Interpreter &interpreter, Unavailable &cause,
              ArrayRef<const Node *> code, Use use = Use::Read);

/// The same for a value that is handed to code that is skipped.
void markEscaped(Interpreter &interpreter, Unavailable &cause, Object *value);

} // namespace tilewright::frontend
