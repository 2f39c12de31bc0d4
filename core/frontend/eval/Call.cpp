#include "core/frontend/eval/Call.h"

#include "core/frontend/Limits.h"
#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Bindings.h"
#include "core/frontend/eval/Collection.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Expression.h"
#include "core/frontend/eval/Module.h"
#include "core/frontend/eval/Names.h"
#include "core/frontend/eval/Statement.h"
#include "core/frontend/eval/Unknown.h"
#include "core/frontend/eval/Wrapper.h"

namespace tilewright::frontend {
namespace {

/// Matches the arguments of one call with the function's parameters.
class ArgumentBinder {
public:
  ArgumentBinder(Interpreter &interpreter, const Function &function)
      : interpreter(interpreter), function(function),
        parameters(function.getParameters().children),
        values(parameters.size(), nullptr) {}

  /// One value for each parameter, unless an exception is raised.
  ArrayRef<Object *> bind(ArrayRef<Object *> positional,
                          ArrayRef<KeywordArgument> keywords) {
    bindPositional(positional);
    for (const KeywordArgument &keyword : keywords)
      bindKeyword(keyword);
    for (auto [parameter, value, initial] :
         llvm::zip(parameters, values, function.defaults)) {
      if (!value && !initial)
        fail(llvm::formatv("is missing the argument '{0}'", parameter->text));
      else if (!value)
        value = initial; // If it is unknown, using it is the error.
    }
    return values;
  }

private:
  void bindPositional(ArrayRef<Object *> arguments) {
    size_t used = 0;
    for (auto [parameter, value] : llvm::zip(parameters, values)) {
      if (parameter->is(NodeKind::Parameter) && used < arguments.size()) {
        value = arguments[used++];
      } else if (parameter->is(NodeKind::StarParameter)) {
        value = interpreter.makeSequence(arguments.drop_front(used));
        used = arguments.size();
      } else if (parameter->is(NodeKind::DoubleStarParameter)) {
        value = otherKeywords = interpreter.make<Dict>();
      }
    }
    if (used < arguments.size())
      fail(llvm::formatv("got {1} positional arguments, but takes at most {0}",
                         used, arguments.size()));
  }

  void bindKeyword(const KeywordArgument &keyword) {
    for (auto [parameter, value] : llvm::zip(parameters, values)) {
      if (parameter->text != keyword.name || parameter->isPositionalOnly ||
          parameter->isOneOf(NodeKind::StarParameter,
                             NodeKind::DoubleStarParameter))
        continue;
      if (value)
        fail(llvm::formatv("got two values for '{0}'", keyword.name));
      value = keyword.value;
      return;
    }
    // Code that extends upstream's library passes its compiler state along.
    if (function.module->isLibrary &&
        (keyword.name == "_semantic" || keyword.name == "_builder"))
      return;
    if (otherKeywords) {
      Object *name = interpreter.makeString(keyword.name.str());
      if (containsItem(interpreter, otherKeywords, name))
        fail(llvm::formatv("got two values for '{0}'", keyword.name));
      return setItem(interpreter, otherKeywords, name, keyword.value);
    }
    auto names = llvm::map_to_vector(
        parameters, [](const Node *parameter) { return parameter->text; });
    fail(llvm::formatv("has no parameter '{0}'{1}", keyword.name,
                       suggest(keyword.name, names)));
  }

  void fail(const llvm::Twine &predicate) {
    bool isUserFunction = !function.module->isLibrary;
    interpreter.raiseText("TypeError",
                          (isUserFunction ? function.getName().str()
                                          : interpreter.describeOperation()) +
                              " " + predicate);
  }

  Interpreter &interpreter;
  const Function &function;
  ArrayRef<const Node *> parameters;
  Objects values;
  Dict *otherKeywords = nullptr;
};

} // namespace

static Object *runBody(Interpreter &interpreter, const Node &definition) {
  if (definition.is(NodeKind::Lambda))
    return evaluate(interpreter, definition[1]);
  interpreter.getFrame().at = &definition;
  Flow flow = executeBlock(interpreter, definition[1].children);
  if (flow == Flow::Break || flow == Flow::Continue)
    interpreter.raise("SyntaxError",
                      "'{0}' has a 'break' or 'continue' outside any loop",
                      definition.text);
  if (interpreter.hasFailed())
    return nullptr;
  const Frame &frame = interpreter.getFrame();
  // A `finally` may have cancelled a `return`.
  bool hasReturned = flow == Flow::Return || frame.isJit();
  return frame.result && hasReturned ? frame.result : interpreter.getNone();
}

Object *invoke(Interpreter &interpreter, const Function &function,
               ArrayRef<Object *> arguments) {
  if (function.native) {
    for (Object *argument : arguments)
      if (!requireKnown(interpreter, argument))
        return nullptr;
    return function.native(interpreter, function.getParameters(), arguments);
  }
  const Frame &caller = interpreter.getFrame();
  if (caller.depth >= limits::kCallDepth)
    return interpreter.raise("",
                             "calls nest more than {0} deep in '{1}'; does "
                             "its recursion end at compile time?",
                             limits::kCallDepth,
                             interpreter.describeOperation());
  Frame frame{
      .module = function.module,
      .scope = interpreter.makeScope(Scope::Kind::Function, function.closure),
      .function = &function,
      .isInKernel = caller.isInKernel};
  if (!frame.isJit())
    frame.scope->facts = &interpreter.getFacts(*function.definition);
  for (auto [parameter, value] :
       llvm::zip_equal(function.getParameters().children, arguments))
    frame.scope->variables[parameter->text] =
        function.role == Function::Role::Constexpr
            ? unwrapConstant(interpreter, value)
            : value;
  if (frame.scope->facts && frame.scope->facts->isGenerator &&
      function.definition->is(NodeKind::Function))
    return interpreter.make(Iterator{.code = function.definition,
                                     .module = function.module,
                                     .function = &function,
                                     .scope = frame.scope});
  auto running = interpreter.enter(frame);
  return runBody(interpreter, *function.definition);
}

static Object *callWithSelf(Interpreter &interpreter, Object *callee,
                            Object *self, ArrayRef<Object *> positional,
                            ArrayRef<KeywordArgument> keywords) {
  Objects arguments = {self};
  llvm::append_range(arguments, positional);
  return call(interpreter, callee, arguments, keywords);
}

static bool isAbstract(const Class &type) {
  for (const Class *ancestor : type.lineage)
    for (StringRef name : ancestor->attributes.keys())
      if (auto *method =
              dyn_cast_if_present<Function>(findClassAttribute(type, name));
          method && method->attributes.contains("__isabstractmethod__"))
        return true;
  return false;
}

/// A class whose `__new__` is the library's is left to it entirely.
static Object *instantiate(Interpreter &interpreter, Class &type,
                           ArrayRef<Object *> positional,
                           ArrayRef<KeywordArgument> keywords) {
  // Python may refuse this, which only a handler could tell.
  if (interpreter.getHostState().handlers > 0 && !type.isLibrary &&
      isAbstract(type))
    return interpreter.raise("TypeError", "'{0}' has abstract methods",
                             type.name);
  Object *create = getClassAttribute(interpreter, type, "__new__");
  Instance *instance = nullptr;
  if (create) {
    Object *made =
        callWithSelf(interpreter, create, &type, positional, keywords);
    auto *function = dyn_cast<Function>(create);
    instance = dyn_cast_if_present<Instance>(made);
    if (!instance || (function && function->module->isLibrary) ||
        !llvm::is_contained(instance->type->lineage, &type))
      return made;
  } else {
    instance = interpreter.make(Instance{.type = &type});
  }
  if (Object *initialize =
          getClassAttribute(interpreter, *instance->type, "__init__"))
    callWithSelf(interpreter, initialize, instance, positional, keywords);
  else if (!create && (!positional.empty() || !keywords.empty()))
    interpreter.reportMisuse("takes no arguments");
  return interpreter.hasFailed() ? nullptr : instance;
}

Object *call(Interpreter &interpreter, Object *callee,
             ArrayRef<Object *> positional,
             ArrayRef<KeywordArgument> keywords) {
  Interpreter::Descent descent(interpreter);
  if (!descent || !requireKnown(interpreter, callee))
    return nullptr;
  if (auto *function = dyn_cast<Function>(callee)) {
    ArgumentBinder binder(interpreter, *function);
    ArrayRef<Object *> arguments = binder.bind(positional, keywords);
    return interpreter.hasFailed() ? nullptr
                                   : invoke(interpreter, *function, arguments);
  }
  if (auto *method = dyn_cast<BoundMethod>(callee))
    return callWithSelf(interpreter, method->function, method->self, positional,
                        keywords);
  if (auto *type = dyn_cast<Class>(callee))
    return instantiate(interpreter, *type, positional, keywords);
  if (isa<Instance>(callee))
    if (Object *method = findSpecialMethod(interpreter, callee, "__call__"))
      return call(interpreter, method, positional, keywords);
  return interpreter.raise("TypeError", "{0} cannot be called",
                           describe(interpreter, callee));
}

/// Whether a method of this name changes a list, set or dict.
static bool isMutatingMethod(StringRef name) {
  return llvm::is_contained<StringRef>(
      {"append", "extend", "insert", "add", "update", "setdefault", "pop",
       "remove", "clear", "sort", "reverse", "discard", "popitem"},
      name);
}

static void checkCallableFromKernel(Interpreter &interpreter, const Node &node,
                                    Object *callee) {
  auto *function = dyn_cast<Function>(callee);
  if (function && function->role == Function::Role::Plain &&
      function->binding == Function::Binding::Method &&
      !function->module->isLibrary)
    interpreter.raise("TypeError",
                      "a kernel cannot call the host function '{0}'; decorate "
                      "it with @triton.jit or @triton.constexpr_function",
                      function->getName());
  // What wraps a helper may well replace it.
  for (Object *rule : function ? function->launchRules : Objects())
    if (isa<Unavailable>(rule))
      resolveBinding(interpreter, function->getName(), rule);
  auto *method = dyn_cast<BoundMethod>(callee);
  if (method && isa<Sequence, Dict>(method->self) &&
      isMutatingMethod(node.text))
    interpreter.reportMisuse("cannot change a collection inside a kernel");
}

static void appendKeywords(Interpreter &interpreter, Object *mapping,
                           llvm::SmallVectorImpl<KeywordArgument> &keywords) {
  Objects keys;
  if (isa<Dict, Instance>(mapping))
    keys = getKeys(interpreter, mapping);
  if (!isa<Dict, Instance>(mapping) ||
      !llvm::all_of(keys, llvm::IsaPred<StringObject>))
    interpreter.raise("TypeError",
                      "'**' needs a dict with string keys, but got {0}",
                      describe(interpreter, mapping));
  for (Object *key : keys)
    if (!interpreter.hasFailed())
      keywords.push_back({llvm::cast<StringObject>(key)->value,
                          getItem(interpreter, mapping, key)});
}

/// What `super()` stands for in the running method.
static Objects getSuperArguments(Interpreter &interpreter) {
  const Function *method = interpreter.getFrame().function;
  if (!method || method->getParameters().children.empty())
    return {};
  return {loadName(interpreter, "__class__"),
          loadName(interpreter, method->getParameters()[0].text)};
}

Object *evaluateCall(Interpreter &interpreter, const Node &node) {
  Object *callee = evaluate(interpreter, node[0]);
  if (!callee)
    return nullptr;
  if (interpreter.getFrame().isUserJit())
    checkCallableFromKernel(interpreter, node[0], callee);
  Objects positional;
  llvm::SmallVector<KeywordArgument> keywords;
  for (const Node *argument : node.children.drop_front()) {
    if (argument->is(NodeKind::Keyword)) {
      keywords.push_back(
          {argument->text, evaluate(interpreter, (*argument)[0])});
    } else if (!argument->is(NodeKind::DoubleStarred)) {
      evaluateItems(interpreter, argument, positional);
    } else if (Object *mapping = evaluate(interpreter, (*argument)[0])) {
      appendKeywords(interpreter, mapping, keywords);
    }
  }
  if (auto *type = dyn_cast<Class>(callee);
      type && positional.empty() && hasLibraryBase(*type, "super"))
    positional = getSuperArguments(interpreter);
  Object *result = call(interpreter, callee, positional, keywords);
  if (Frame &frame = interpreter.getFrame();
      result && frame.isHost() && !isPlainScalar(result))
    frame.returnedCalls.emplace_back(&node, result);
  return result;
}

} // namespace tilewright::frontend
