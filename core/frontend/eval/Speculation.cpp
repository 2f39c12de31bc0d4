#include "core/frontend/eval/Speculation.h"

#include "core/frontend/eval/ModuleSearch.h"
#include "core/frontend/eval/Names.h"
#include "core/frontend/eval/Structure.h"
#include "core/frontend/eval/Unknown.h"
#include "core/frontend/eval/Wrapper.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {
namespace {

struct Alternative {
  Flow flow;
  Variables variables;
  Object *result;
};

} // namespace

/// Whether no program can tell the two apart.
static bool areInterchangeable(Interpreter &interpreter, Object *left,
                               Object *right) {
  if (left == right || !left || !right)
    return left == right;
  return isa<NoneObject, NumberObject, StringObject, TypeObject>(left) &&
         mayBeWrapped(interpreter, left) == mayBeWrapped(interpreter, right) &&
         !getInstance(left) && !getInstance(right) &&
         isSameConstant(interpreter, left, right);
}

static Object *getIfBound(Object *value) {
  auto *unknown = dyn_cast_if_present<Unavailable>(value);
  return unknown && unknown->ifBound ? unknown->ifBound : value;
}

static bool isFromTriton(Object *value) {
  const Module *module = dyn_cast_if_present<Module>(value);
  if (auto *function = dyn_cast_if_present<Function>(value)) {
    if (function->role == Function::Role::Jit)
      return true;
    module = function->module;
  }
  return module && module->isLibrary &&
         (module->name.starts_with("triton") || module->name == "_native" ||
          module->name == "_records");
}

static bool isTritonItself(Object *value) {
  auto *module = dyn_cast_if_present<Module>(getIfBound(value));
  return module && module->isLibrary && module->name == "triton";
}

/// The alternatives that have Triton under a name where some other has not.
static llvm::SmallVector<const Alternative *>
findThoseWithTriton(ArrayRef<Alternative> alternatives, const NameSet &names) {
  llvm::SmallVector<const Alternative *> found;
  for (StringRef name : names) {
    for (const Alternative &alternative : alternatives)
      if (isTritonItself(alternative.variables.lookup(name)))
        found.push_back(&alternative);
    if (!found.empty() && found.size() < alternatives.size())
      return found;
    found.clear();
  }
  return found;
}

/// Whether reading `name` raises if the running scope does not bind it.
static bool hasNoOtherMeaning(Interpreter &interpreter, StringRef name) {
  const Frame &frame = interpreter.getFrame();
  if (frame.scope->kind != Scope::Kind::Module)
    return frame.scope->kind == Scope::Kind::Function;
  return !frame.module->openedBy && !findBuiltin(interpreter, name) &&
         !isListed(interpreter, "builtins", name);
}

static Object *mergeValues(Interpreter &interpreter, Unavailable &cause,
                           StringRef name, ArrayRef<Object *> values) {
  auto agreeOn = [&](Object *model) {
    return [&interpreter, model](Object *value) {
      return areInterchangeable(interpreter, model, value);
    };
  };
  if (llvm::all_of(values, agreeOn(values.front())))
    return values.front();
  Unavailable *unknown = makeUnknown(interpreter, cause, values);
  auto bound = llvm::map_to_vector(values, getIfBound);
  llvm::erase(bound, nullptr);
  if (llvm::all_of(bound, agreeOn(bound.front())) &&
      !isa<Unavailable>(bound.front()) && hasNoOtherMeaning(interpreter, name))
    unknown->ifBound = bound.front();
  return unknown;
}

static void mergeAlternatives(Interpreter &interpreter, Unavailable &cause,
                              ArrayRef<Alternative> alternatives) {
  Scope &scope = *interpreter.getFrame().scope;
  NameSet changed;
  for (const Alternative &alternative : alternatives)
    for (auto [name, value] : alternative.variables)
      if (value != scope.variables.lookup(name))
        changed.insert(name);
  auto withTriton = findThoseWithTriton(alternatives, changed);
  for (StringRef name : changed) {
    Objects values;
    for (const Alternative *alternative : withTriton)
      values.push_back(alternative->variables.lookup(name));
    if (values.empty() || !llvm::all_of(values, [](Object *value) {
          return isFromTriton(getIfBound(value));
        })) {
      values.clear();
      for (const Alternative &alternative : alternatives)
        values.push_back(alternative.variables.lookup(name));
    }
    scope.variables[name] = mergeValues(interpreter, cause, name, values);
    notifyWatchers(interpreter, &scope, name);
  }
}

Flow runAlternatives(Interpreter &interpreter, Unavailable &cause, size_t count,
                     llvm::function_ref<Flow(size_t)> run) {
  Frame &frame = interpreter.getFrame();
  Interpreter::Descent descent(interpreter, Interpreter::Descent::kHeavy);
  Variables &variables = frame.scope->variables;
  llvm::SmallVector<Alternative, 2> alternatives;
  for (size_t i = 0; i < count && interpreter.spend(std::ssize(variables) / 4);
       ++i) {
    llvm::SaveAndRestore speculation(
        interpreter.getHostState().speculation,
        {&cause, interpreter.takeSerial(), frame.scope.get()});
    llvm::SaveAndRestore result(frame.result);
    Variables before = variables;
    Flow flow = run(i);
    if (!interpreter.hasFailed())
      alternatives.push_back({flow, variables, frame.result});
    else if (interpreter.getException().isExact)
      interpreter.takeException();
    variables = std::move(before);
  }
  auto endsLikeFirst = [&](const Alternative &other) {
    const Alternative &first = alternatives.front();
    return other.flow == first.flow && other.flow != Flow::Yield &&
           areInterchangeable(interpreter, first.result, other.result);
  };
  if (interpreter.hasFailed() || alternatives.empty() ||
      !llvm::all_of(alternatives, endsLikeFirst)) {
    resumeFailure(interpreter, cause);
    return Flow::Raise;
  }
  mergeAlternatives(interpreter, cause, alternatives);
  frame.result = alternatives.front().result;
  return alternatives.front().flow;
}

} // namespace tilewright::frontend
