// Host code agrees with CPython, or its value is unknown.
//
// Evaluation stops at the first thing that it cannot do, with an exception that
// no `except` sees. The statement is then skipped: all that it may have bound
// or changed becomes unknown (see SkipAnalysis.h), and the next statement runs.
// In
//
//   SIZES = [16]
//   COUNT = len(SIZES)
//   SIZES.append(torch.get_num_threads())
//
// `COUNT` is 1, and the list is lost under all its names.

#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// Catches the pending exception, of any kind, and keeps it for when the value
/// that was being computed is used.
Unavailable *deferException(Interpreter &interpreter);

/// Raises the exception that `failure` was made from, as one that is not exact.
std::nullptr_t resumeFailure(Interpreter &interpreter,
                             const Unavailable &failure);

/// An unknown value that the running code makes so, because of `cause`. It may
/// be any of the `candidates`, of which null ones are ignored.
Unavailable *makeUnknown(Interpreter &interpreter, const Unavailable &cause,
                         ArrayRef<Object *> candidates = {});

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

/// Whether the pending exception says that host code cannot be evaluated,
/// rather than that it raises or has broken a limit.
bool hasHitUnknown(Interpreter &interpreter);

/// Whether the running code may go on past something that it cannot evaluate.
bool canSkip(Interpreter &interpreter);

/// Turns what a scope holds for `name` into its value: performs a pending
/// import, or raises if it is `Unavailable`.
Object *resolveBinding(Interpreter &interpreter, StringRef name, Object *bound);

/// Raises and gives false if `object` is lost. `name` is for the message.
bool requireKnown(Interpreter &interpreter, Object *object,
                  StringRef name = "");

/// Must come before each change to a container or an iterator. Raises and gives
/// false if it is lost, or is lost now because CPython may not make the change.
bool beginChange(Interpreter &interpreter, Object *object);

/// Sets one of the `variables` of a scope, class, instance or function, whose
/// address is `owner`. A null `value` deletes it.
void storeVariable(Interpreter &interpreter, const void *owner, uint32_t serial,
                   Variables &variables, StringRef name, Object *value);

/// Tells the watchers of a variable, or of a container if `name` is empty.
void notifyWatchers(Interpreter &interpreter, const void *owner,
                    StringRef name);

} // namespace tilewright::frontend
