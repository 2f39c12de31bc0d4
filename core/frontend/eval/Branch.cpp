#include "core/frontend/eval/Branch.h"

#include "core/frontend/eval/Bindings.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Expression.h"
#include "core/frontend/eval/Structure.h"
#include "core/frontend/tensor/Broadcast.h"
#include "core/frontend/tensor/Cast.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

#include "llvm/Support/SaveAndRestore.h"

#include <array>

namespace tilewright::frontend {
namespace {

/// One `scf.if` under construction. Its two sides are built first, since they
/// decide which results it has.
class IfBuilder {
public:
  IfBuilder(Interpreter &interpreter, Tensor condition)
      : interpreter(interpreter), builder(interpreter.getBuilder()),
        condition(toCondition(builder, condition)),
        regions{&builder.createDetachedRegion(),
                &builder.createDetachedRegion()} {}

  /// Calls `build` to add operations to side 0 (then) or side 1 (else).
  void buildSide(size_t side, llvm::function_ref<void()> build) {
    mlir::OpBuilder::InsertionGuard guard(builder.getIr());
    builder.getIr().setInsertionPointToEnd(&regions[side]->front());
    build();
  }

  /// The value that is `first` after side 0 and `second` after side 1, usable
  /// after `finish`. One may be null, for a side after which it is not needed.
  /// Null, with no exception, if the two differ in type.
  Object *merge(Object *first, Object *second) {
    if (first == second)
      return first;
    size_t resultsBefore = results.size();
    Object *merged = zipLeaves(
        interpreter, first ? first : second, second ? second : first,
        [&](Object *x, Object *y) {
          return mergeLeaves(first ? x : nullptr, second ? y : nullptr);
        });
    if (!merged)
      results.truncate(resultsBefore);
    return merged;
  }

  void finish() {
    llvm::SmallVector<mlir::Type> types;
    for (const Result &result : results)
      types.push_back(builder.getType(result.dtype, result.shape));
    for (size_t side : {0, 1})
      buildSide(side, [&] { yield(side); });
    auto op = builder.create<mlir::scf::IfOp>(types, condition.value,
                                              /*addThenBlock=*/false,
                                              /*addElseBlock=*/false);
    if (!op)
      return;
    op.getThenRegion().takeBody(*regions[0]);
    op.getElseRegion().takeBody(*regions[1]);
    for (auto [result, value] : llvm::zip_equal(results, op.getResults()))
      result.merged->value = {value, result.dtype};
  }

private:
  struct Result {
    std::array<Object *, 2> sides;
    DType dtype;
    Shape shape;
    TensorObject *merged = nullptr;
  };

  /// Whether a side can supply `leaf` for `result`.
  static bool isCompatible(Object *leaf, const Result &result) {
    if (auto *tensor = dyn_cast_if_present<TensorObject>(leaf))
      return tensor->value.dtype == result.dtype &&
             tensor->value.getShape() == ShapeRef(result.shape);
    auto *number = dyn_cast_if_present<NumberObject>(leaf);
    if (!number)
      return !leaf;
    return result.dtype.isFloat() ||
           (result.dtype.isInt() && !number->value.isFloat() &&
            fitsIn(number->value, result.dtype));
  }

  Object *mergeLeaves(Object *first, Object *second) {
    Object *model =
        first && !isa_and_present<TensorObject>(second) ? first : second;
    if (first && second ? isSameConstant(interpreter, first, second)
                        : !isa<TensorObject>(model))
      return model;
    Result result = {.sides = {first, second}};
    if (auto *tensor = dyn_cast<TensorObject>(model)) {
      result.dtype = tensor->value.dtype;
      result.shape = Shape(tensor->value.getShape());
    } else if (auto *number = dyn_cast<NumberObject>(model)) {
      result.dtype = getNaturalType(number->value);
      if (auto *other = dyn_cast<NumberObject>(second);
          other && !isCompatible(other, result))
        result.dtype = getNaturalType(other->value);
    }
    if (!isCompatible(first, result) || !isCompatible(second, result))
      return nullptr;
    result.merged = interpreter.make<TensorObject>();
    return results.emplace_back(result).merged;
  }

  void yield(size_t side) {
    llvm::SmallVector<Tensor> tensors;
    for (const Result &result : results) {
      Object *leaf = result.sides[side];
      if (!leaf)
        tensors.push_back(
            builder.emit<mlir::ub::PoisonOp>(result.dtype, result.shape));
      else if (auto *number = dyn_cast<NumberObject>(leaf))
        tensors.push_back(broadcastTo(
            builder, makeConstant(builder, number->value, result.dtype),
            result.shape));
      else
        tensors.push_back(llvm::cast<TensorObject>(leaf)->value);
    }
    builder.create<mlir::scf::YieldOp>(getValues(tensors));
  }

  Interpreter &interpreter;
  TensorBuilder &builder;
  Tensor condition;
  std::array<mlir::Region *, 2> regions;
  llvm::SmallVector<Result> results;
};

/// The frame's state at the end of one side.
struct SideOutcome {
  /// One for each name that either side may bind.
  Objects variables;
  /// True, False or a tensor.
  Object *returned = nullptr;
  Object *result = nullptr;
  bool alwaysReturns = false;
};

} // namespace

Tensor toCondition(TensorBuilder &builder, Tensor tensor) {
  if (mlir::ShapedType::getNumElements(tensor.getShape()) != 1)
    return builder.fail("needs a scalar condition, but got {0}; choose element "
                        "by element with tl.where",
                        tensor);
  return cast(builder, toScalar(builder, tensor), ScalarType::I1);
}

/// Runs one side, then puts the frame back as it was.
static SideOutcome runSide(Interpreter &interpreter, const NameSet &names,
                           size_t side, SideFunction run) {
  Frame &frame = interpreter.getFrame();
  llvm::SaveAndRestore returnedIf(frame.returnedIf, Tensor());
  llvm::SaveAndRestore result(frame.result);
  SideOutcome outcome;
  for (StringRef name : names)
    outcome.variables.push_back(frame.scope->variables.lookup(name));
  Flow flow = run(side);
  if (flow == Flow::Break || flow == Flow::Continue)
    interpreter.raise(
        "SyntaxError",
        "'break' and 'continue' cannot depend on a run-time condition");
  for (auto [name, value] : llvm::zip(names, outcome.variables))
    std::swap(frame.scope->variables[name], value);
  outcome.alwaysReturns = flow == Flow::Return;
  outcome.returned = frame.returnedIf && !outcome.alwaysReturns
                         ? interpreter.makeTensor(frame.returnedIf)
                         : interpreter.getBool(outcome.alwaysReturns);
  outcome.result = frame.result;
  return outcome;
}

static Object *mergeVariable(Interpreter &interpreter, IfBuilder &branch,
                             StringRef name, Object *first, Object *second) {
  constexpr StringRef kNote = "the run-time 'if' is here";
  if (first == second || isa_and_present<Unavailable>(first))
    return first;
  if (isa_and_present<Unavailable>(second))
    return second;
  if (!first || !second)
    return makeUnavailable(interpreter,
                           "'" + name +
                               "' is assigned in only one branch of a "
                               "run-time 'if'; give it a value before",
                           kNote);
  if (Object *merged = branch.merge(first, second))
    return merged;
  return makeUnavailable(
      interpreter,
      llvm::formatv("'{0}' is {1} after one branch of a run-time 'if', but {2} "
                    "after the other",
                    name, describe(interpreter, first),
                    describe(interpreter, second)),
      kNote);
}

static void mergeVariables(Interpreter &interpreter, IfBuilder &branch,
                           const NameSet &names, const SideOutcome &first,
                           const SideOutcome &second) {
  Variables &variables = interpreter.getFrame().scope->variables;
  for (auto [name, x, y] :
       llvm::zip(names, first.variables, second.variables)) {
    Object *merged = variables.lookup(name);
    // What a side leaves behind when it returns is never read.
    if (first.alwaysReturns && y != merged)
      merged = branch.merge(nullptr, y);
    else if (second.alwaysReturns && x != merged)
      merged = branch.merge(x, nullptr);
    else if (!first.alwaysReturns && !second.alwaysReturns)
      merged = mergeVariable(interpreter, branch, name, x, y);
    variables[name] = merged;
  }
}

Flow executeSides(Interpreter &interpreter, Tensor condition,
                  const NameSet &names, SideFunction run) {
  IfBuilder branch(interpreter, condition);
  std::array<SideOutcome, 2> outcomes;
  for (size_t side : {0, 1})
    branch.buildSide(
        side, [&] { outcomes[side] = runSide(interpreter, names, side, run); });
  if (interpreter.hasFailed())
    return Flow::Raise;

  auto &[first, second] = outcomes;
  bool alwaysReturns = first.alwaysReturns && second.alwaysReturns;
  if (!alwaysReturns)
    mergeVariables(interpreter, branch, names, first, second);
  Frame &frame = interpreter.getFrame();
  frame.result = branch.merge(first.result, second.result);
  if (first.result && second.result && !frame.result)
    interpreter.raise(
        "TypeError",
        "this function returns {0} or {1} depending on a run-time "
        "condition, but both must have one type",
        describe(interpreter, first.result),
        describe(interpreter, second.result));
  auto *returned = dyn_cast_if_present<TensorObject>(
      branch.merge(first.returned, second.returned));
  branch.finish();
  frame.returnedIf = returned ? returned->value : Tensor();
  if (interpreter.hasFailed())
    return Flow::Raise;
  return alwaysReturns ? Flow::Return : Flow::Next;
}

Flow executeUnlessReturned(Interpreter &interpreter,
                           ArrayRef<const Node *> statements) {
  Frame &frame = interpreter.getFrame();
  llvm::SaveAndRestore at(frame.at, statements.front());
  Interpreter::Descent descent(interpreter);
  bool endsFunction =
      statements.end() == (*frame.function->definition)[1].children.end();
  NameSet names = endsFunction ? NameSet() : findBoundNames(statements);
  return executeSides(interpreter, frame.returnedIf, names, [&](size_t side) {
    if (side == 0)
      return Flow::Return;
    frame.result = nullptr;
    return executeBlock(interpreter, statements);
  });
}

Object *evaluateAtRunTime(Interpreter &interpreter, Tensor condition,
                          const Node &whenTrue, const Node &whenFalse) {
  IfBuilder branch(interpreter, condition);
  Object *first = nullptr;
  Object *second = nullptr;
  branch.buildSide(0, [&] { first = evaluate(interpreter, whenTrue); });
  branch.buildSide(1, [&] { second = evaluate(interpreter, whenFalse); });
  if (interpreter.hasFailed())
    return nullptr;
  Object *merged = branch.merge(first, second);
  if (!merged)
    return interpreter.getBuilder().fail(
        "chooses at run time between {0} and {1}, but both must have one type",
        describe(interpreter, first), describe(interpreter, second));
  branch.finish();
  return merged;
}

} // namespace tilewright::frontend
