#include "core/frontend/eval/CarriedValues.h"

#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Structure.h"
#include "core/frontend/tensor/Cast.h"

namespace tilewright::frontend {

constexpr StringRef kLoopNote = "the loop is here";

static bool isCarried(Object *value) {
  return value && !isa<Unavailable>(value);
}

/// A copy of `value` in which each tensor is replaced. Null if `value` is.
static Object *mapTensors(Interpreter &interpreter, Object *value,
                          llvm::function_ref<Tensor(Tensor)> replace) {
  if (!value)
    return nullptr;
  return zipLeaves(interpreter, value, value, [&](Object *leaf, Object *) {
    auto *tensor = dyn_cast<TensorObject>(leaf);
    return tensor ? interpreter.makeTensor(replace(tensor->value)) : leaf;
  });
}

CarriedValues::CarriedValues(Interpreter &interpreter, const Node &loop)
    : interpreter(interpreter),
      beforeLoop(interpreter.getBuilder().getIr().saveInsertionPoint()) {
  const Variables &scope = interpreter.getFrame().scope->variables;
  for (StringRef name : findBoundNames(&loop))
    variables.push_back({name, scope.lookup(name)});
}

void CarriedValues::enter(mlir::Region &region) {
  for (Variable &variable : variables) {
    variable.entered =
        mapTensors(interpreter, variable.initial, [&](Tensor tensor) {
          return interpreter.getBuilder().addArgument(region, tensor.dtype,
                                                      tensor.getShape());
        });
    interpreter.getFrame().scope->variables[variable.name] = variable.entered;
  }
}

void CarriedValues::widen(Variable &variable, Object *last) {
  auto *number = dyn_cast<NumberObject>(variable.initial);
  if (number && isa_and_present<TensorObject>(last)) {
    TensorBuilder &builder = interpreter.getBuilder();
    mlir::OpBuilder::InsertionGuard guard(builder.getIr());
    builder.getIr().restoreInsertionPoint(beforeLoop);
    variable.initial = interpreter.makeTensor(toTensor(builder, number->value));
    return;
  }
  if (isa_and_present<Unavailable>(last)) {
    variable.initial = last;
    return;
  }
  variable.initial = makeUnavailable(
      interpreter,
      llvm::formatv("'{0}' is {1} before the loop, but {2} after an iteration; "
                    "a loop cannot change a type or a constant",
                    variable.name, describe(interpreter, variable.initial),
                    last ? describe(interpreter, last) : "deleted"),
      kLoopNote);
}

bool CarriedValues::yieldVariable(Variable &variable,
                                  llvm::SmallVectorImpl<mlir::Value> &values) {
  auto yieldLeaf = [&](Object *first, Object *last) -> Object * {
    auto *before = dyn_cast<TensorObject>(first);
    auto *after = dyn_cast<TensorObject>(last);
    if (!before || !after)
      return isSameConstant(interpreter, first, last) ? first : nullptr;
    values.push_back(after->value.value);
    return before->value.hasTypeOf(after->value) ? first : nullptr;
  };
  Object *last = interpreter.getFrame().scope->variables.lookup(variable.name);
  if (last && zipLeaves(interpreter, variable.entered, last, yieldLeaf))
    return true;
  widen(variable, last);
  return false;
}

bool CarriedValues::yield(llvm::SmallVectorImpl<mlir::Value> &values) {
  values.clear();
  bool isStable = true;
  for (Variable &variable : variables)
    if (!interpreter.hasFailed() && isCarried(variable.initial))
      isStable &= yieldVariable(variable, values);
  return isStable || interpreter.hasFailed();
}

llvm::SmallVector<mlir::Value> CarriedValues::getInitialValues() {
  llvm::SmallVector<mlir::Value> values;
  for (const Variable &variable : variables)
    mapTensors(interpreter, variable.initial, [&](Tensor tensor) {
      values.push_back(tensor.value);
      return tensor;
    });
  return values;
}

void CarriedValues::leave(mlir::ValueRange results) {
  Variables &scope = interpreter.getFrame().scope->variables;
  size_t next = 0;
  for (const Variable &variable : variables) {
    Object *&value = scope[variable.name];
    if (variable.initial)
      value = mapTensors(interpreter, variable.initial, [&](Tensor tensor) {
        return Tensor(results[next++], tensor.dtype);
      });
    else if (value)
      value = makeUnavailable(interpreter,
                              "'" + variable.name +
                                  "' is assigned only inside "
                                  "a loop; give it a value before",
                              kLoopNote);
  }
}

} // namespace tilewright::frontend
