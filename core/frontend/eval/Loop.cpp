#include "core/frontend/eval/Assignment.h"
#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Branch.h"
#include "core/frontend/eval/CarriedValues.h"
#include "core/frontend/eval/Collection.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Expression.h"
#include "core/frontend/eval/Iterator.h"
#include "core/frontend/eval/Operator.h"
#include "core/frontend/eval/Statement.h"
#include "core/frontend/tensor/Broadcast.h"
#include "core/frontend/tensor/Cast.h"
#include "core/frontend/tensor/RangeLoop.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilewright::frontend {

namespace scf = mlir::scf;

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
