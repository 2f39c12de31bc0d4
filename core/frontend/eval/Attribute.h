#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// `type(object)`. The classes of built-in values are in the library, where
/// their methods are written in Python.
Class *getClass(Interpreter &interpreter, Object *object);

/// Searches a class and its bases. Null, with no exception, if none has `name`.
Object *findClassAttribute(const Class &type, StringRef name);

/// The same, but raises if the attribute is unknown.
Object *getClassAttribute(Interpreter &interpreter, Class &type,
                          StringRef name);

/// Whether `type` is, or derives from, the library's class of that name.
bool hasLibraryBase(const Class &type, StringRef name);

/// Whether `object`, which may be null, is an `Instance` of such a class.
bool isLibraryInstance(Object *object, StringRef className);

/// What `member` of a class gives when it is looked up on `self`, which is
/// null for `type` itself.
Object *bindMember(Interpreter &interpreter, Object *member, Class &type,
                   Object *self);

/// `object.name`. Null, with no exception, if there is no such attribute.
Object *findAttribute(Interpreter &interpreter, Object *object, StringRef name);

/// `object.name`.
Object *getAttribute(Interpreter &interpreter, Object *object, StringRef name);

/// `object.name = value`.
void setAttribute(Interpreter &interpreter, Object *object, StringRef name,
                  Object *value);

/// The same, without asking `__setattr__`.
void storeAttribute(Interpreter &interpreter, Object *object, StringRef name,
                    Object *value);

/// `del object.name`.
void deleteAttribute(Interpreter &interpreter, Object *object, StringRef name);

/// Whether assigning to this attribute of an instance runs code.
bool hasCustomStore(const Class &type, StringRef name);

/// Whether assigning to this attribute changes what a function does.
bool isCodeAttribute(StringRef name);

/// A method such as `__len__`, bound to `object`. Null, with no exception, if
/// its class lacks it.
Object *findSpecialMethod(Interpreter &interpreter, Object *object,
                          StringRef name);

/// Calls a method such as `__len__`. Null, with no exception, if the class of
/// `object` lacks it.
Object *callSpecialMethod(Interpreter &interpreter, Object *object,
                          StringRef name, ArrayRef<Object *> arguments = {});

} // namespace tilewright::frontend
