#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// The items that `for` would visit; none if an exception is raised.
Objects iterate(Interpreter &interpreter, Object *iterable);

/// The same for a use to which their order does not matter, so of a set too.
Objects getMembers(Interpreter &interpreter, Object *iterable);

/// The keys that `**mapping` would visit.
Objects getKeys(Interpreter &interpreter, Object *mapping);

/// The entries of a dict whose keys are strings; none for anything else.
Variables getNamedItems(Object *dict);

/// One string for each code point.
Objects getCharacters(Interpreter &interpreter, const StringObject &string);

/// The number of code points in UTF-8 `text`.
int64_t countCharacters(StringRef text);

/// `container[index]`.
Object *getItem(Interpreter &interpreter, Object *container, Object *index);

/// `container[index] = value`.
void setItem(Interpreter &interpreter, Object *container, Object *index,
             Object *value);

/// `del container[index]`.
void deleteItem(Interpreter &interpreter, Object *container, Object *index);

/// `item in container`.
bool containsItem(Interpreter &interpreter, Object *container, Object *item);

/// A set of the distinct `items`.
Object *makeSet(Interpreter &interpreter, ArrayRef<Object *> items);

} // namespace tilewright::frontend
