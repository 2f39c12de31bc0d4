#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// How a statement ended, as far as is known at compile time.
enum class Flow : uint8_t { Next, Break, Continue, Return, Raise, Yield };

/// Runs statements in the running frame.
Flow executeBlock(Interpreter &interpreter, ArrayRef<const Node *> statements);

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
