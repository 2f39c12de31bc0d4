// Tuples and instances cross run-time control flow part by part: their tensors
// become operands and results of the branch or loop, and their constants stay
// in the frontend. That is all there is to carrying a block pointer.

#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

using LeafFunction = llvm::function_ref<Object *(Object *, Object *)>;

/// Walks two values of the same structure, and builds a third from what `leaf`
/// gives for each pair of parts that are neither tuples nor instances. Null,
/// with no exception, if the structures differ or `leaf` gives null.
Object *zipLeaves(Interpreter &interpreter, Object *left, Object *right,
                  LeafFunction leaf);

/// Whether two leaves are one and the same constant. 1 and 1.0 are not.
bool isSameConstant(Interpreter &interpreter, Object *left, Object *right);

/// A stand-in whose use is an error, with a note at the running statement.
Object *makeUnavailable(Interpreter &interpreter, const llvm::Twine &message,
                        StringRef note);

} // namespace tilewright::frontend
