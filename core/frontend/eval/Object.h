// The values of compile-time Python. All belong to the `Interpreter` that made
// them and are passed as `Object *`, where null means that an error was raised.

#pragma once

#include "core/frontend/python/Number.h"
#include "core/frontend/python/SourceFile.h"
#include "core/frontend/tensor/TensorBuilder.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Casting.h"

#include <memory>
#include <string>
#include <vector>

namespace tilewright::frontend {

using llvm::ArrayRef;
using llvm::dyn_cast;
using llvm::dyn_cast_if_present;
using llvm::isa;
using llvm::isa_and_present;
using llvm::StringRef;
using python::Node;
using python::NodeKind;
using python::Number;
using python::Operator;

class Interpreter;
struct Instance;
struct Class;
struct Module;
struct ScopeFacts;
struct Unavailable;

enum class ObjectKind : uint8_t {
  None,
  Number,
  String,
  Sequence,
  Dict,
  Slice,
  Tensor,
  Type,
  Function,
  BoundMethod,
  Class,
  Instance,
  Iterator,
  Module,
  PendingImport,
  Unavailable,
};

/// Has no virtual functions, so that each kind is an aggregate.
struct Object {
  explicit Object(ObjectKind kind) : kind(kind) {}
  ObjectKind kind;
  /// Objects and scopes are numbered in the order in which they are made.
  uint32_t serial = 0;
  /// Set once skipped code may have changed this. Using it is then an error.
  Unavailable *lostBy = nullptr;
};

using Objects = llvm::SmallVector<Object *, 4>;

/// Gives a kind of object `isa` and `dyn_cast`.
template <ObjectKind Kind>
struct ObjectOfKind : Object {
  ObjectOfKind() : Object(Kind) {}
  static bool classof(const Object *object) { return object->kind == Kind; }
};

struct NoneObject : ObjectOfKind<ObjectKind::None> {};

struct NumberObject : ObjectOfKind<ObjectKind::Number> {
  Number value;
  /// See `getInstance`.
  Instance *instance = nullptr;
};

struct StringObject : ObjectOfKind<ObjectKind::String> {
  std::string value;
  /// See `getInstance`.
  Instance *instance = nullptr;
};

/// A set is a list without repeats, whose order is not CPython's.
struct Sequence : ObjectOfKind<ObjectKind::Sequence> {
  enum class Flavor : uint8_t { Tuple, List, Set, FrozenSet };
  Flavor flavor = Flavor::Tuple;
  Objects items;

  bool isSet() const {
    return flavor == Flavor::Set || flavor == Flavor::FrozenSet;
  }
  bool isMutable() const {
    return flavor == Flavor::List || flavor == Flavor::Set;
  }
};

struct Dict : ObjectOfKind<ObjectKind::Dict> {
  Objects keys;
  Objects values;
};

struct Slice : ObjectOfKind<ObjectKind::Slice> {
  Object *start = nullptr;
  Object *stop = nullptr;
  Object *step = nullptr;
};

struct TensorObject : ObjectOfKind<ObjectKind::Tensor> {
  Tensor value;
};

/// A `tl.dtype`; with a shape, a `tl.block_type`.
struct TypeObject : ObjectOfKind<ObjectKind::Type> {
  DType dtype;
  Shape shape;
};

/// A name whose value is null is not bound.
using Variables = llvm::SmallMapVector<StringRef, Object *, 8>;

struct Scope {
  enum class Kind : uint8_t { Module, Class, Function, Comprehension };

  Kind kind = Kind::Function;
  uint32_t serial = 0;
  Variables variables;
  /// Of the enclosing function; null if that is the module.
  std::shared_ptr<Scope> parent;
  /// Which names are local. Null for modules and in `@triton.jit` code.
  const ScopeFacts *facts = nullptr;
};

/// Takes one argument for each parameter of its Python signature.
using NativeFunction = Object *(*)(Interpreter &, const Node &parameters,
                                   ArrayRef<Object *> arguments);

struct Function : ObjectOfKind<ObjectKind::Function> {
  enum class Role : uint8_t {
    /// Undecorated: for the host, unless the library or a class owns it.
    Plain,
    /// `@triton.constexpr_function`
    Constexpr,
    /// `@triton.jit`
    Jit,
  };
  /// What looking the function up on an instance gives.
  enum class Binding : uint8_t { Method, Static, Class, Property };

  /// A `Function` or a `Lambda`.
  const Node *definition = nullptr;
  Module *module = nullptr;
  std::shared_ptr<Scope> closure;
  /// One for each parameter; null where it has no default.
  Objects defaults;
  NativeFunction native = nullptr;
  Role role = Role::Plain;
  Binding binding = Binding::Method;
  /// What decorators say about launches, outermost first: a list of autotune
  /// configs, a dict of heuristics, or `Unavailable` if a decorator failed.
  Objects launchRules;
  bool checksAssertions = false;
  /// What assigning to a property calls.
  Object *setter = nullptr;
  Variables attributes;

  StringRef getName() const { return definition->text; }
  const Node &getParameters() const { return (*definition)[0]; }
};

struct BoundMethod : ObjectOfKind<ObjectKind::BoundMethod> {
  Object *self = nullptr;
  Function *function = nullptr;
};

struct Class : ObjectOfKind<ObjectKind::Class> {
  StringRef name;
  /// Itself and all its bases, in the order in which attributes are sought.
  llvm::SmallVector<Class *, 2> lineage;
  Variables attributes;
  bool isLibrary = false;
};

struct Instance : ObjectOfKind<ObjectKind::Instance> {
  Class *type = nullptr;
  Variables fields;
};

/// What holds the class and the fields of `object`; null for built-in values.
/// An `IntEnum`'s member or a NumPy scalar is a number, so that it serves
/// wherever one does, and has such an instance beside it.
inline Instance *getInstance(Object *object) {
  if (auto *number = dyn_cast<NumberObject>(object))
    return number->instance;
  if (auto *string = dyn_cast<StringObject>(object))
    return string->instance;
  return dyn_cast<Instance>(object);
}

/// Empty unless `object` is an integer that fits in 64 bits.
inline std::optional<int64_t> asInt64(Object *object) {
  auto *number = dyn_cast<NumberObject>(object);
  return number ? number->value.getInt64() : std::nullopt;
}

/// Whether `object` has no state, and no methods of the user's.
inline bool isPlainScalar(Object *object) {
  return isa<NoneObject, NumberObject, StringObject>(object) &&
         !getInstance(object);
}

/// What `iter` gives. It steps through a container, the clauses of a generator
/// expression, or the body of a generator function.
struct Iterator : ObjectOfKind<ObjectKind::Iterator> {
  enum class State : uint8_t { Waiting, Running, Done };
  State state = State::Waiting;

  /// A `Sequence` or a `Dict`; null for a generator.
  Object *container = nullptr;
  size_t position = 0;
  /// The keys that a dict had at the start, and must keep.
  Objects keys;

  /// A comprehension or a `Function`, and where that runs.
  const Node *code = nullptr;
  Module *module = nullptr;
  const Function *function = nullptr;
  std::shared_ptr<Scope> scope;
  /// The `yield` statement at which the function waits.
  const Node *waitsAt = nullptr;
  /// The iterators and context managers of the statements around that one.
  llvm::SmallMapVector<const Node *, Object *, 2> open;
  Object *returned = nullptr;
  /// Whether `contextmanager` drives it, which always runs it to its end.
  bool isManaged = false;
};

/// A stretch of a user's file.
struct Site {
  const python::SourceFile *file = nullptr;
  StringRef source;
};

struct Note {
  Site site;
  std::string message;
};

/// A raised exception, or the reason why evaluation cannot go on.
struct Exception {
  /// The name of a class in `builtins`. Empty for a broken limit, which no
  /// `except` catches.
  StringRef type;
  std::string message;
  /// Has no file if no code of the user's was running.
  Site site;
  std::vector<Note> notes;
  /// What a `raise` statement raised.
  Instance *instance = nullptr;
  /// The global that was needed and could not be computed because of this.
  StringRef lostName;
  /// Whether CPython raises this type here too. Only then can `except` see it.
  bool isExact = false;
};

/// Stands in a scope for a name whose use is an error. A failure in host code,
/// or a variable whose type depends on a branch, matters only if it is read.
struct Unavailable : ObjectOfKind<ObjectKind::Unavailable> {
  Exception reason;
  /// Whether this is an unknown value of host code.
  bool isUnknown = false;
  /// The code that was skipped, and so made the value unknown.
  Site skipped;
  /// The known objects that the value may be.
  Objects candidates;
  /// The value, if the only doubt is whether the name is bound at all.
  Object *ifBound = nullptr;
};

} // namespace tilewright::frontend
