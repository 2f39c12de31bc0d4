#include "core/frontend/eval/Definition.h"

#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Call.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Expression.h"
#include "core/frontend/eval/Import.h"
#include "core/frontend/eval/Names.h"
#include "core/frontend/eval/Statement.h"
#include "core/frontend/eval/Unknown.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {

/// Skips `code` if it has just failed and may be skipped. Null otherwise.
static Unavailable *skipIfFailed(Interpreter &interpreter, const Node &code,
                                 Use use) {
  if (!interpreter.hasFailed() || interpreter.getException().type.empty() ||
      !canSkip(interpreter))
    return nullptr;
  Unavailable *failure = deferException(interpreter);
  skipCode(interpreter, *failure, &code, use);
  return failure;
}

Function *makeFunction(Interpreter &interpreter, const Node &node) {
  const Frame &frame = interpreter.getFrame();
  auto *function =
      interpreter.make(Function{.definition = &node,
                                .module = frame.module,
                                .closure = getClosure(frame.scope)});
  if (frame.isJit())
    function->role = Function::Role::Jit;
  for (const Node *parameter : node[0].children) {
    const Node *initial = parameter->optional(1);
    Object *value = initial ? evaluate(interpreter, *initial) : nullptr;
    if (initial && !value)
      value = skipIfFailed(interpreter, *initial, Use::Escape);
    function->defaults.push_back(value);
  }
  return function;
}

using Lineage = llvm::SmallVector<Class *, 2>;

/// Python's C3 order: each class comes before its bases, which keep theirs.
static void appendMerged(Interpreter &interpreter,
                         llvm::SmallVector<ArrayRef<Class *>> lineages,
                         Lineage &merged) {
  while (true) {
    llvm::erase_if(lineages,
                   [](ArrayRef<Class *> rest) { return rest.empty(); });
    if (lineages.empty())
      return;
    auto *ready = llvm::find_if(lineages, [&](ArrayRef<Class *> candidate) {
      return llvm::none_of(lineages, [&](ArrayRef<Class *> other) {
        interpreter.spend(std::ssize(other));
        return llvm::is_contained(other.drop_front(), candidate.front());
      });
    });
    if (ready == lineages.end())
      interpreter.raise("TypeError", "the bases have no consistent order");
    if (interpreter.hasFailed())
      return;
    merged.push_back(ready->front());
    for (ArrayRef<Class *> &rest : lineages)
      if (rest.front() == merged.back())
        rest = rest.drop_front();
  }
}

Class *makeClass(Interpreter &interpreter, StringRef name,
                 ArrayRef<Object *> bases) {
  auto *type = interpreter.make(Class{.name = name});
  type->lineage = {type};
  Lineage parents;
  llvm::SmallVector<ArrayRef<Class *>> lineages;
  for (Object *base : bases) {
    auto *parent = dyn_cast<Class>(base);
    if (!parent)
      return interpreter.raise("TypeError", "a class cannot derive from {0}",
                               describe(interpreter, base));
    // Every class derives from `object` without saying so.
    if (parent->isLibrary && parent->name == "object")
      continue;
    parents.push_back(parent);
    lineages.emplace_back(parent->lineage);
  }
  lineages.emplace_back(parents);
  appendMerged(interpreter, lineages, type->lineage);
  return interpreter.hasFailed() ? nullptr : type;
}

/// Raises if the user's class relies on a protocol that is not evaluated.
static void checkSupported(Interpreter &interpreter, const Class &type) {
  for (StringRef hook : {"__getattribute__", "__get__", "__set_name__",
                         "__delattr__", "__del__", "__instancecheck__"})
    if (type.attributes.lookup(hook))
      raiseUnsupported(interpreter, hook);
  if (hasLibraryBase(type, "Enum") || hasLibraryBase(type, "NamedTuple"))
    return;
  for (StringRef native : {"int", "float", "str", "bytes", "tuple", "list",
                           "set", "frozenset", "dict", "type"})
    if (hasLibraryBase(type, native))
      interpreter.raise("NotImplementedError",
                        "a class that derives from '{0}' is not supported in "
                        "code that runs at compile time",
                        native);
}

static void runClassBody(Interpreter &interpreter, const Node &node,
                         Class &type) {
  const Frame &outer = interpreter.getFrame();
  std::shared_ptr<Scope> cell =
      interpreter.makeScope(Scope::Kind::Function, getClosure(outer.scope));
  cell->variables["__class__"] = &type;
  Frame frame{.module = outer.module,
              .scope = interpreter.makeScope(Scope::Kind::Class, cell),
              .isInKernel = outer.isInKernel};
  frame.scope->facts = &interpreter.getFacts(node);
  auto running = interpreter.enter(frame);
  executeBlock(interpreter, node[1].children);
  type.attributes = frame.scope->variables;
  // Python decorates these by itself.
  for (auto &[name, value] : type.attributes) {
    auto *function = dyn_cast_if_present<Function>(value);
    if (function && name == "__new__")
      function->binding = Function::Binding::Static;
    if (function &&
        (name == "__init_subclass__" || name == "__class_getitem__"))
      function->binding = Function::Binding::Class;
  }
}

/// Null if that fails.
static Class *deriveClass(Interpreter &interpreter, const Node &node,
                          llvm::SmallVectorImpl<KeywordArgument> &keywords) {
  Objects bases;
  for (const Node *base : node[0].children) {
    if (!base->is(NodeKind::Keyword))
      evaluateItems(interpreter, base, bases);
    else if (base->text != "metaclass")
      keywords.push_back({base->text, evaluate(interpreter, (*base)[0])});
    else if (!base->source.ends_with("ABCMeta"))
      raiseUnsupported(interpreter, "metaclass");
  }
  return interpreter.hasFailed() ? nullptr
                                 : makeClass(interpreter, node.text, bases);
}

/// The body runs even if the class is unknown, which is then what it may be.
static Object *defineClass(Interpreter &interpreter, const Node &node) {
  llvm::SmallVector<KeywordArgument> keywords;
  Class *type = deriveClass(interpreter, node, keywords);
  Unavailable *failure = nullptr;
  if (!type && hasHitUnknown(interpreter) && canSkip(interpreter)) {
    failure = deferException(interpreter);
    skipCode(interpreter, *failure, node[0].children, Use::Call);
    type = makeClass(interpreter, node.text, {});
  }
  if (!type)
    return nullptr;
  type->isLibrary = interpreter.getFrame().isLibrary();
  Object *hook = getClassAttribute(interpreter, *type, "__init_subclass__");
  runClassBody(interpreter, node, *type);
  if (interpreter.hasFailed())
    return nullptr;
  if (!type->isLibrary)
    checkSupported(interpreter, *type);
  if (hook && !interpreter.hasFailed())
    call(interpreter, hook, {type}, keywords);
  if (hasHitUnknown(interpreter) && canSkip(interpreter)) {
    failure = deferException(interpreter);
    if (hook) {
      markEscaped(interpreter, *failure, hook);
      markEscaped(interpreter, *failure, type);
    }
  }
  if (interpreter.hasFailed())
    return nullptr;
  return failure ? makeUnknown(interpreter, *failure, type)
                 : static_cast<Object *>(type);
}

/// Whether `decorator` is `triton.jit(...)`, whatever its arguments are.
static bool isJitCall(Interpreter &interpreter, const Node &decorator) {
  if (!decorator.is(NodeKind::Call))
    return false;
  Object *callee = evaluate(interpreter, decorator[0]);
  interpreter.catchException();
  return callee && callee == getLibraryName(interpreter, "triton", "jit");
}

/// What wraps a kernel is about launching it, and often needs the host. The
/// kernel compiles without, if its constants are given.
static Object *skipDecorator(Interpreter &interpreter, const Node &decorator,
                             Unavailable &failure, Object *value) {
  auto *function = dyn_cast<Function>(value);
  bool isKernel = function && function->role == Function::Role::Jit;
  if (!isKernel && !(function && isJitCall(interpreter, decorator))) {
    markEscaped(interpreter, failure, value);
    return makeUnknown(interpreter, failure, value);
  }
  Function *kernel = interpreter.copy(*function);
  kernel->role = Function::Role::Jit;
  if (isKernel)
    kernel->launchRules.insert(kernel->launchRules.begin(), &failure);
  return kernel;
}

/// Either of `wrapper` and `value` may be unknown.
static Object *decorate(Interpreter &interpreter, const Node &decorator,
                        Object *wrapper, Object *value) {
  llvm::SaveAndRestore at(interpreter.getFrame().at, &decorator);
  if (auto *failure = dyn_cast<Unavailable>(wrapper))
    return skipDecorator(interpreter, decorator, *failure, value);
  if (auto *unknown = dyn_cast<Unavailable>(value))
    resumeFailure(interpreter, *unknown);
  else if (Object *result = call(interpreter, wrapper, {value}))
    return result;
  Unavailable *failure = skipIfFailed(interpreter, decorator, Use::Call);
  return failure ? skipDecorator(interpreter, decorator, *failure, value)
                 : nullptr;
}

void executeDefinition(Interpreter &interpreter, const Node &node) {
  ArrayRef<const Node *> decorators = node.children.drop_front(2);
  Objects wrappers;
  for (const Node *decorator : decorators) {
    Object *wrapper = evaluate(interpreter, *decorator);
    wrappers.push_back(
        wrapper ? wrapper : skipIfFailed(interpreter, *decorator, Use::Call));
  }
  if (interpreter.hasFailed())
    return;
  Object *value = node.is(NodeKind::Class) ? defineClass(interpreter, node)
                                           : makeFunction(interpreter, node);
  for (size_t i = decorators.size(); i-- > 0 && !interpreter.hasFailed();)
    value = decorate(interpreter, *decorators[i], wrappers[i], value);
  if (!interpreter.hasFailed())
    storeName(interpreter, node.text, value);
}

} // namespace tilewright::frontend
