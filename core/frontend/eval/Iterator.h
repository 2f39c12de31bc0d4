// Iterators and generators.
//
// A generator function has no stack of its own. It remembers the `yield`
// statement at which it waits, and is resumed by running its body again in a
// mode that only descends to that statement.

#pragma once

#include "core/frontend/eval/Statement.h"

namespace tilewright::frontend {

/// `iter(iterable)`.
Object *getIterator(Interpreter &interpreter, Object *iterable);

/// The next item. Null, with no exception, if there is none.
Object *advance(Interpreter &interpreter, Object *iterator);

/// Like `advance`. The generator's `yield` gives `sent`, or raises `thrown`.
Object *resumeGenerator(Interpreter &interpreter, Iterator &generator,
                        Object *sent, Instance *thrown = nullptr);

/// The generator that evaluates the clauses of a comprehension of any kind. An
/// item of a dict's is a tuple of a key and a value.
Iterator *startComprehension(Interpreter &interpreter, const Node &node);

/// The `Yield` or `YieldFrom` that `statement` is or assigns; null if none.
const Node *findYield(const Node &statement);
Flow executeYield(Interpreter &interpreter, const Node &statement);

} // namespace tilewright::frontend
