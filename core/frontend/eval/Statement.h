// Loop.cpp, Match.cpp and Raise.cpp define the larger kinds of statement.

#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// How a statement ended, as far as is known at compile time.
enum class Flow : uint8_t { Next, Break, Continue, Return, Raise, Yield };

/// Runs statements in the running frame.
Flow executeBlock(Interpreter &interpreter, ArrayRef<const Node *> statements);

/// In `@triton.jit` code, a loop over `range` or `tl.range` becomes `scf.for`.
/// Every other `for` runs at compile time, and so is unrolled.
Flow executeFor(Interpreter &interpreter, const Node &node);

/// In `@triton.jit` code, a `while` becomes `scf.while`.
Flow executeWhile(Interpreter &interpreter, const Node &node);

/// Runs a `match` statement, whose subject must be a constant.
Flow executeMatch(Interpreter &interpreter, const Node &node);

void executeRaise(Interpreter &interpreter, const Node &node);

/// Raises `instance` as an exact exception.
std::nullptr_t raiseInstance(Interpreter &interpreter, Instance &instance);

/// Handlers see only what CPython is certain to raise. A statement that cannot
/// be evaluated may raise or not, so both ways are followed.
Flow executeTry(Interpreter &interpreter, const Node &node);

/// A manager that cannot be evaluated may swallow any exception of the block.
Flow executeWith(Interpreter &interpreter, const Node &node);

/// Whether `frame` is on its way back to a `yield` in `node`, which may be
/// null.
inline bool isResumedIn(const Frame &frame, const Node *node) {
  return frame.resumeAt && node &&
         node->source.begin() <= frame.resumeAt->source.begin() &&
         frame.resumeAt->source.end() <= node->source.end();
}

/// The statements of a `Block` that may be absent.
inline ArrayRef<const Node *> getStatements(const Node *block) {
  return block ? block->children : ArrayRef<const Node *>();
}

} // namespace tilewright::frontend
