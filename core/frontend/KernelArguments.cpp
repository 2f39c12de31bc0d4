#include "core/frontend/KernelArguments.h"

#include "core/frontend/eval/Assignment.h"
#include "core/frontend/eval/Call.h"
#include "core/frontend/eval/Collection.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Import.h"
#include "core/frontend/eval/Operator.h"
#include "core/frontend/eval/Wrapper.h"
#include "core/support/Spelling.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {

static Object *makeDType(Interpreter &interpreter, StringRef name) {
  if (std::optional<DType> dtype = DType::parse(name))
    return interpreter.makeType(*dtype);
  Object *named = getLibraryName(interpreter, "triton.language", name);
  if (isa_and_present<TypeObject>(named))
    return named;
  return interpreter.raise("TypeError", "there is no dtype named '{0}'", name);
}

static Object *fromConstant(Interpreter &interpreter,
                            const Constant &constant) {
  auto convert = llvm::makeVisitor(
      [&](Constant::None) { return interpreter.getNone(); },
      [&](bool value) { return interpreter.getBool(value); },
      [&](int64_t value) { return interpreter.makeInt(value); },
      [&](uint64_t value) {
        return interpreter.makeNumber(Number::ofInt(llvm::APInt(128, value)));
      },
      [&](double value) {
        return interpreter.makeNumber(Number::ofFloat(value));
      },
      [&](const std::string &value) { return interpreter.makeString(value); },
      [&](const Constant::Dtype &dtype) {
        return makeDType(interpreter, dtype.name);
      },
      [&](const Constant::Tuple &tuple) -> Object * {
        Objects items;
        for (const Constant &item : tuple)
          items.push_back(fromConstant(interpreter, item));
        return interpreter.makeSequence(items);
      });
  return std::visit(convert, constant.value);
}

static std::optional<Constant> numberToConstant(const Number &number) {
  if (number.isBool())
    return Constant{number.isTrue()};
  if (number.isFloat())
    return Constant{number.toDouble()};
  if (std::optional<int64_t> value = number.getInt64())
    return Constant{*value};
  return std::nullopt;
}

/// Empty for a value that a launch file cannot hold, such as a function.
static std::optional<Constant> toConstant(Interpreter &interpreter,
                                          Object *object) {
  Interpreter::Descent descent(interpreter);
  if (isa<NoneObject>(object))
    return Constant{};
  if (auto *number = dyn_cast<NumberObject>(object))
    return numberToConstant(number->value);
  if (auto *string = dyn_cast<StringObject>(object))
    return Constant{string->value};
  if (isa<TypeObject>(object))
    return Constant{Constant::Dtype{
        toText(interpreter, unwrapConstant(interpreter, object))}};
  auto *sequence = dyn_cast<Sequence>(object);
  if (!sequence || !descent)
    return std::nullopt;
  Constant::Tuple items;
  for (Object *item : sequence->items) {
    std::optional<Constant> constant = toConstant(interpreter, item);
    if (!constant)
      return std::nullopt;
    items.push_back(*constant);
  }
  return Constant{items};
}

namespace {

class KernelBinder {
public:
  KernelBinder(Interpreter &interpreter, const Function &kernel,
               const Constants &scalarValues, const OptionTable &options,
               FrontendResult &result)
      : interpreter(interpreter), kernel(kernel), scalarValues(scalarValues),
        options(options), result(result),
        parameters(kernel.getParameters().children),
        arguments(parameters.size()) {}

  llvm::SmallVector<KernelArgument> bind(const Specialization &specialization) {
    for (const auto &[name, value] : specialization.constants)
      bindConstant(name, fromConstant(interpreter, value));
    bindRuntime(specialization.parameters);
    for (Object *rule : kernel.launchRules) {
      if (interpreter.hasFailed())
        break;
      if (auto *heuristics = dyn_cast<Dict>(rule))
        applyHeuristics(getNamedItems(heuristics));
      else if (auto *configs = dyn_cast<Sequence>(rule))
        applyConfigs(*configs);
    }
    for (size_t i = 0; i < parameters.size() && !interpreter.hasFailed(); ++i)
      if (isOpen(arguments[i]))
        applyDefault(i);
    return arguments;
  }

private:
  static bool isOpen(const KernelArgument &argument) {
    return !argument.runtime && !argument.constant;
  }

  KernelArgument *findParameter(StringRef name) {
    for (auto [parameter, argument] : llvm::zip(parameters, arguments))
      if (parameter->text == name)
        return &argument;
    return nullptr;
  }

  KernelArgument *requireParameter(StringRef name) {
    if (KernelArgument *argument = findParameter(name))
      return argument;
    auto names = llvm::map_to_vector(
        parameters, [](const Node *node) { return node->text; });
    return interpreter.raise("TypeError", "'{0}' has no parameter '{1}'{2}",
                             kernel.getName(), name, suggestName(name, names));
  }

  /// A constant may also stand in for a global that needs the host.
  void bindConstant(StringRef name, Object *value) {
    Object *global = findGlobal(interpreter, *kernel.module, name);
    if (!findParameter(name) && global &&
        (isa<Unavailable>(global) || global->lostBy))
      kernel.module->globals->variables[interpreter.intern(name)] = value;
    else if (KernelArgument *argument = requireParameter(name))
      argument->constant = value;
  }

  /// The first parameter from `start` on that can take a run-time value.
  size_t findNextRuntime(size_t start) {
    while (start < parameters.size() &&
           (arguments[start].constant ||
            isConstexprAnnotation(parameters[start]->optional(0))))
      ++start;
    return start;
  }

  void bindRuntime(ArrayRef<Parameter> given) {
    size_t next = 0;
    for (const Parameter &parameter : given) {
      size_t index = findNextRuntime(next);
      if (!parameter.name.empty()) {
        KernelArgument *named = requireParameter(parameter.name);
        if (!named)
          return;
        index = named - arguments.begin();
      }
      if (index == parameters.size())
        interpreter.raise(
            "TypeError",
            "'{0}' takes fewer than the {1} run-time arguments given",
            kernel.getName(), given.size());
      else if (index < next)
        interpreter.raise("TypeError",
                          "the argument '{0}' is out of the order of the "
                          "kernel's signature",
                          parameter.name);
      else if (findNextRuntime(index) != index)
        interpreter.raise("TypeError",
                          "'{0}' is a compile-time constant, so it cannot "
                          "be a run-time argument",
                          parameter.name);
      if (interpreter.hasFailed())
        return;
      arguments[index].runtime = &parameter;
      next = index + 1;
    }
  }

  TuningConfig toTuningConfig(const Variables &settings) {
    TuningConfig config;
    for (auto [name, value] : settings) {
      std::optional<Constant> constant = toConstant(interpreter, value);
      if (constant && findParameter(name))
        config.constants[name.str()] = *constant;
      if (constant && options.find(name))
        config.options[name.str()] = *constant;
    }
    return config;
  }

  bool agreesWithConstants(const Variables &settings) {
    return llvm::all_of(settings, [&](const auto &setting) {
      KernelArgument *argument = findParameter(setting.first);
      return !argument || !argument->constant ||
             areEqual(interpreter, argument->constant, setting.second);
    });
  }

  void applyConfigs(const Sequence &configs) {
    auto all = llvm::map_to_vector<1>(configs.items, getNamedItems);
    for (const Variables &settings : all)
      result.configs.push_back(toTuningConfig(settings));
    if (all.empty())
      return;
    auto *agreeing = llvm::find_if(all, [&](const Variables &settings) {
      return agreesWithConstants(settings);
    });
    const Variables &chosen = agreeing == all.end() ? all.front() : *agreeing;
    // Its options do not apply if the launch has replaced all its constants.
    TuningConfig config = toTuningConfig(chosen);
    bool applies = config.constants.empty();
    for (auto [name, value] : chosen) {
      KernelArgument *argument = findParameter(name);
      if (!argument || !isOpen(*argument))
        continue;
      argument->constant = value;
      applies = true;
    }
    if (applies)
      result.chosen = config;
  }

  Object *findSkippedRule() const {
    const auto *skipped =
        llvm::find_if(kernel.launchRules, llvm::IsaPred<Unavailable>);
    return skipped == kernel.launchRules.end() ? nullptr : *skipped;
  }

  /// It is unknown if a decorator is, whose config would take precedence. That
  /// is an error only where the kernel uses the parameter.
  Object *getDefault(size_t index) const {
    Object *initial = kernel.defaults[index];
    return initial && findSkippedRule() ? findSkippedRule() : initial;
  }

  /// What a heuristic sees of a parameter; null if it has no value yet.
  Object *getKnownValue(size_t index) {
    const Node &parameter = *parameters[index];
    const KernelArgument &argument = arguments[index];
    Object *constant =
        argument.constant ? argument.constant : getDefault(index);
    if (!argument.runtime && !isa_and_present<Unavailable>(constant) &&
        (constant ||
         (isConstexprAnnotation(parameter.optional(0)) && !findSkippedRule())))
      return constant;
    if (auto scalar = scalarValues.find(parameter.text.str());
        scalar != scalarValues.end())
      return fromConstant(interpreter, scalar->second);
    return call(interpreter,
                getLibraryName(interpreter, "triton", "RuntimeArgument"),
                {interpreter.makeString(parameter.text.str())});
  }

  Object *makeHeuristicArguments() {
    auto *known = interpreter.make<Dict>();
    for (auto [index, parameter] : llvm::enumerate(parameters)) {
      if (Object *value = getKnownValue(index)) {
        known->keys.push_back(interpreter.makeString(parameter->text.str()));
        known->values.push_back(value);
      }
    }
    return known;
  }

  void applyHeuristics(const Variables &heuristics) {
    for (auto [name, heuristic] : heuristics) {
      KernelArgument *argument = findParameter(name);
      if (argument ? !isOpen(*argument) : !options.find(name))
        continue;
      Object *value = call(interpreter, heuristic, {makeHeuristicArguments()});
      if (argument && !value) {
        interpreter.getException().lostName = name;
        return;
      }
      if (argument)
        argument->constant = value;
      // An option has a default, which serves if its heuristic needs the host.
      if (!value)
        interpreter.catchException();
      else if (std::optional<Constant> option = toConstant(interpreter, value);
               option && options.find(name))
        result.chosen.options[name.str()] = *option;
    }
  }

  void applyDefault(size_t index) {
    const Node &parameter = *parameters[index];
    llvm::SaveAndRestore at(interpreter.getFrame().at, &parameter);
    Object *initial = getDefault(index);
    if (parameter.is(NodeKind::StarParameter))
      initial = interpreter.makeSequence({});
    arguments[index].constant = initial;
    if (initial)
      return;
    interpreter.raise(
        "TypeError",
        isConstexprAnnotation(parameter.optional(0))
            ? "no constant is given for the parameter '{0}'; give it with -D "
              "{0}=VALUE, or in a launch file's \"constants\""
            : "no argument or constant is given for the parameter '{0}'; give "
              "its type in --signature, as in '*fp32,i32', or in a launch "
              "file's \"args\"",
        parameter.text);
    for (Object *rule : kernel.launchRules)
      if (auto *failure = dyn_cast<Unavailable>(rule))
        interpreter.getException().notes.push_back(
            {failure->reason.site,
             "a decorator that might supply it cannot be evaluated: " +
                 failure->reason.message});
  }

  Interpreter &interpreter;
  const Function &kernel;
  const Constants &scalarValues;
  const OptionTable &options;
  FrontendResult &result;
  ArrayRef<const Node *> parameters;
  llvm::SmallVector<KernelArgument> arguments;
};

} // namespace

llvm::SmallVector<KernelArgument>
bindKernelArguments(Interpreter &interpreter, const Function &kernel,
                    const Specialization &specialization,
                    const Constants &scalarValues, const OptionTable &options,
                    FrontendResult &result) {
  Frame frame{.module = kernel.module,
              .scope = kernel.module->globals,
              .at = kernel.definition};
  auto running = interpreter.enter(frame);
  return KernelBinder(interpreter, kernel, scalarValues, options, result)
      .bind(specialization);
}

} // namespace tilewright::frontend
