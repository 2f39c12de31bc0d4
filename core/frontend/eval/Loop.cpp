#include "core/frontend/eval/Assignment.h"
#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Branch.h"
#include "core/frontend/eval/Collection.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Expression.h"
#include "core/frontend/eval/Iterator.h"
#include "core/frontend/eval/Operator.h"
#include "core/frontend/eval/Statement.h"
#include "core/frontend/eval/Structure.h"
#include "core/frontend/tensor/Broadcast.h"
#include "core/frontend/tensor/Cast.h"
#include "core/frontend/tensor/RangeLoop.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilewright::frontend {

namespace scf = mlir::scf;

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

namespace {

/// The variables that a run-time loop passes from one iteration to the next.
///
/// Every tensor in a variable that the loop may assign is taken to be carried,
/// and canonicalization drops those that never change. So the body is normally
/// built once, however deep loops nest:
///
///   CarriedValues carried(interpreter, loop);
///   do {
///     carried.enter(region);
///     ... build the body in `region` ...
///   } while (!carried.yield(values));
///   ... create the loop from carried.getInitialValues() ...
///   carried.leave(results);
class CarriedValues {
public:
  CarriedValues(Interpreter &interpreter, const Node &loop)
      : interpreter(interpreter),
        beforeLoop(interpreter.getBuilder().getIr().saveInsertionPoint()) {
    const Variables &scope = interpreter.getFrame().scope->variables;
    for (StringRef name : findBoundNames(&loop))
      variables.push_back({name, scope.lookup(name)});
  }

  /// Binds the variables to new arguments of the block of `region`.
  void enter(mlir::Region &region) {
    for (Variable &variable : variables) {
      variable.entered =
          mapTensors(interpreter, variable.initial, [&](Tensor tensor) {
            return interpreter.getBuilder().addArgument(region, tensor.dtype,
                                                        tensor.getShape());
          });
      interpreter.getFrame().scope->variables[variable.name] = variable.entered;
    }
  }

  /// The tensors that the variables hold now. Returns false if the body must be
  /// built again, since it has changed a constant or a type. The variable is
  /// then a tensor, or unavailable, from the start. True after an error.
  bool yield(llvm::SmallVectorImpl<mlir::Value> &values) {
    bool isStable = true;
    for (Variable &variable : variables) {
      bool isCarried = variable.initial && !isa<Unavailable>(variable.initial);
      if (isCarried && !interpreter.hasFailed())
        isStable &= yieldVariable(variable, values);
    }
    return isStable || interpreter.hasFailed();
  }

  llvm::SmallVector<mlir::Value> getInitialValues() {
    llvm::SmallVector<mlir::Value> values;
    for (const Variable &variable : variables)
      mapTensors(interpreter, variable.initial, [&](Tensor tensor) {
        values.push_back(tensor.value);
        return tensor;
      });
    return values;
  }

  /// Binds the variables to the results of the loop.
  void leave(mlir::ValueRange results) {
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

private:
  static constexpr StringRef kLoopNote = "the loop is here";

  struct Variable {
    StringRef name;
    /// Before the loop; null if it is not bound there.
    Object *initial;
    /// At the start of an iteration.
    Object *entered = nullptr;
  };

  bool yieldVariable(Variable &variable,
                     llvm::SmallVectorImpl<mlir::Value> &values) {
    auto yieldLeaf = [&](Object *first, Object *last) -> Object * {
      auto *before = dyn_cast<TensorObject>(first);
      auto *after = dyn_cast<TensorObject>(last);
      if (!before || !after)
        return isSameConstant(interpreter, first, last) ? first : nullptr;
      values.push_back(after->value.value);
      return before->value.hasTypeOf(after->value) ? first : nullptr;
    };
    Object *last =
        interpreter.getFrame().scope->variables.lookup(variable.name);
    if (last && zipLeaves(interpreter, variable.entered, last, yieldLeaf))
      return true;
    widen(variable, last);
    return false;
  }

  void widen(Variable &variable, Object *last) {
    auto *number = dyn_cast<NumberObject>(variable.initial);
    if (number && isa_and_present<TensorObject>(last)) {
      TensorBuilder &builder = interpreter.getBuilder();
      mlir::OpBuilder::InsertionGuard guard(builder.getIr());
      builder.getIr().restoreInsertionPoint(beforeLoop);
      variable.initial =
          interpreter.makeTensor(toTensor(builder, number->value));
      return;
    }
    if (isa_and_present<Unavailable>(last)) {
      variable.initial = last;
      return;
    }
    variable.initial = makeUnavailable(
        interpreter,
        llvm::formatv(
            "'{0}' is {1} before the loop, but {2} after an iteration; "
            "a loop cannot change a type or a constant",
            variable.name, describe(interpreter, variable.initial),
            last ? describe(interpreter, last) : "deleted"),
        kLoopNote);
  }

  Interpreter &interpreter;
  mlir::OpBuilder::InsertPoint beforeLoop;
  llvm::SmallVector<Variable> variables;
};

} // namespace

static Operand getBound(Interpreter &interpreter, const Instance &range,
                        StringRef name) {
  TensorBuilder &builder = interpreter.getBuilder();
  Object *part = range.fields.lookup(name);
  std::optional<Operand> bound = part ? asOperand(part) : std::nullopt;
  Tensor scalar =
      bound ? toScalar(builder, toTensor(builder, *bound)) : Tensor();
  if (!bound || !scalar.dtype.isInt())
    return Tensor(builder.fail(
        "needs integer bounds, but got {0}",
        describe(interpreter, part ? part : interpreter.getNone())));
  return isa<NumberObject>(part) ? *bound : Operand(scalar);
}

/// Copies the hints of `tl.range` to the attributes that passes look for.
static void attachHints(mlir::Operation *loop, const Instance &range) {
  mlir::Builder attributes(loop->getContext());
  for (auto [name, value] : getNamedItems(range.fields.lookup("_hints"))) {
    auto *number = dyn_cast<NumberObject>(value);
    if (number && !number->value.isBool())
      loop->setAttr(name, attributes.getI32IntegerAttr(static_cast<int32_t>(
                              asInt64(number).value_or(0))));
    else if (number && number->value.isTrue())
      loop->setAttr(name, attributes.getUnitAttr());
  }
}

/// Builds the body of a run-time loop. False if it must be built again.
static bool buildLoopBody(Interpreter &interpreter, const Node &body,
                          CarriedValues &carried) {
  Flow flow = executeBlock(interpreter, body.children);
  if (flow == Flow::Return || interpreter.getFrame().returnedIf)
    interpreter.reportMisuse("runs at run time, so it cannot contain 'return'");
  if (flow == Flow::Break || flow == Flow::Continue)
    interpreter.reportMisuse(
        "runs at run time, so it cannot contain 'break' or 'continue'");
  llvm::SmallVector<mlir::Value> values;
  if (!carried.yield(values))
    return false;
  interpreter.getBuilder().create<scf::YieldOp>(values);
  return true;
}

static void buildFor(Interpreter &interpreter, const Node &node,
                     const Instance &range) {
  TensorBuilder &builder = interpreter.getBuilder();
  Operand start = getBound(interpreter, range, "start");
  Operand stop = getBound(interpreter, range, "stop");
  Operand step = getBound(interpreter, range, "step");
  RangeLoop bounds(builder, start, stop, step);
  CarriedValues carried(interpreter, node);
  mlir::Region *body = nullptr;
  for (bool isBuilt = false; !isBuilt;) {
    body = &builder.createDetachedRegion();
    mlir::OpBuilder::InsertionGuard guard(builder.getIr());
    builder.getIr().setInsertionPointToEnd(&body->front());
    Tensor counter = builder.addArgument(*body, bounds.lower.dtype, {});
    Tensor variable = bounds.getVariable(builder, counter);
    carried.enter(*body);
    bindTarget(interpreter, node[0], interpreter.makeTensor(variable));
    isBuilt = buildLoopBody(interpreter, node[2], carried);
  }
  auto loop = builder.create<scf::ForOp>(bounds.lower.value, bounds.upper.value,
                                         bounds.stride.value,
                                         carried.getInitialValues());
  if (!loop)
    return;
  loop.getRegion().takeBody(*body);
  loop.setUnsignedCmp(!bounds.lower.dtype.isSigned());
  attachHints(loop, range);
  carried.leave(loop.getResults());
}

static void buildWhileCondition(Interpreter &interpreter, const Node &node,
                                mlir::Region &region) {
  TensorBuilder &builder = interpreter.getBuilder();
  Object *value = evaluate(interpreter, node);
  if (!value)
    return;
  auto *tensor = dyn_cast<TensorObject>(value);
  Tensor condition =
      tensor ? toCondition(builder, tensor->value)
             : toTensor(builder, Number::ofBool(isTruthy(interpreter, value)));
  builder.create<scf::ConditionOp>(condition.value, region.getArguments());
}

static void buildWhile(Interpreter &interpreter, const Node &node) {
  TensorBuilder &builder = interpreter.getBuilder();
  if (!findBoundNames(&node[0]).empty())
    builder.fail("runs at run time, so its condition cannot contain ':='");
  CarriedValues carried(interpreter, node);
  mlir::Region *before = nullptr;
  mlir::Region *after = nullptr;
  for (bool isBuilt = false; !isBuilt;) {
    before = &builder.createDetachedRegion();
    after = &builder.createDetachedRegion();
    mlir::OpBuilder::InsertionGuard guard(builder.getIr());
    builder.getIr().setInsertionPointToEnd(&before->front());
    carried.enter(*before);
    buildWhileCondition(interpreter, node[0], *before);
    builder.getIr().setInsertionPointToEnd(&after->front());
    carried.enter(*after);
    isBuilt = buildLoopBody(interpreter, node[1], carried);
  }
  auto loop = builder.create<scf::WhileOp>(
      mlir::TypeRange(before->getArgumentTypes()), carried.getInitialValues());
  if (!loop)
    return;
  loop.getBefore().takeBody(*before);
  loop.getAfter().takeBody(*after);
  carried.leave(loop.getResults());
}

/// Runs `body` for as long as `goesOn` says, then `otherwise`.
static Flow runIterations(Interpreter &interpreter, const Node &body,
                          const Node *otherwise,
                          llvm::function_ref<bool()> goesOn) {
  const Frame &frame = interpreter.getFrame();
  while (frame.resumeAt ? isResumedIn(frame, &body) : goesOn()) {
    Flow flow = executeBlock(interpreter, body.children);
    if (flow == Flow::Break)
      return Flow::Next;
    if (flow != Flow::Next && flow != Flow::Continue)
      return flow;
  }
  return executeBlock(interpreter, getStatements(otherwise));
}

static Flow unrollFor(Interpreter &interpreter, const Node &node,
                      Object *iterator) {
  Frame &frame = interpreter.getFrame();
  if (!iterator)
    return Flow::Raise;
  if (frame.generator)
    frame.generator->open[&node] = iterator;
  if (frame.isHost())
    frame.returnedCalls.emplace_back(&node[1], iterator);
  return runIterations(interpreter, node[2], node.optional(3), [&] {
    Object *item = advance(interpreter, iterator);
    if (item)
      bindTarget(interpreter, node[0], item);
    return item != nullptr;
  });
}

Flow executeFor(Interpreter &interpreter, const Node &node) {
  const Frame &frame = interpreter.getFrame();
  if (frame.resumeAt)
    return unrollFor(interpreter, node, frame.generator->open.lookup(&node));
  Object *iterable = evaluate(interpreter, node[1]);
  auto *range = dyn_cast_if_present<Instance>(iterable);
  if (frame.isJit() && range &&
      findClassAttribute(*range->type, "_loops_at_run_time") ==
          interpreter.getBool(true)) {
    buildFor(interpreter, node, *range);
    return executeBlock(interpreter, getStatements(node.optional(3)));
  }
  return unrollFor(interpreter, node, getIterator(interpreter, iterable));
}

Flow executeWhile(Interpreter &interpreter, const Node &node) {
  if (interpreter.getFrame().isJit()) {
    buildWhile(interpreter, node);
    return executeBlock(interpreter, getStatements(node.optional(2)));
  }
  return runIterations(interpreter, node[1], node.optional(2), [&] {
    return isTruthy(interpreter, evaluate(interpreter, node[0]));
  });
}

} // namespace tilewright::frontend
