#include "core/frontend/eval/Statement.h"

#include "core/frontend/eval/Assignment.h"
#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Branch.h"
#include "core/frontend/eval/Call.h"
#include "core/frontend/eval/Collection.h"
#include "core/frontend/eval/Definition.h"
#include "core/frontend/eval/Expression.h"
#include "core/frontend/eval/Import.h"
#include "core/frontend/eval/Iterator.h"
#include "core/frontend/eval/Names.h"
#include "core/frontend/eval/Operator.h"
#include "core/frontend/eval/Speculation.h"
#include "core/frontend/eval/Unknown.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {

static Flow executeIf(Interpreter &interpreter, const Node &node) {
  auto runBranch = [&](size_t index) {
    return executeBlock(interpreter, getStatements(node.optional(index + 1)));
  };
  if (const Frame &frame = interpreter.getFrame(); frame.resumeAt)
    return runBranch(isResumedIn(frame, &node[1]) ? 0 : 1);
  Object *condition = evaluate(interpreter, node[0]);
  if (auto *tensor = dyn_cast_if_present<TensorObject>(condition))
    return executeSides(interpreter, tensor->value, findBoundNames(&node),
                        runBranch);
  bool isTrue = isTruthy(interpreter, condition);
  if (!hasHitUnknown(interpreter) || !canSkip(interpreter))
    return runBranch(isTrue ? 0 : 1);
  Unavailable &cause = *deferException(interpreter);
  skipCode(interpreter, cause, &node[0]);
  return runAlternatives(interpreter, cause, 2, runBranch);
}

static Flow executeReturn(Interpreter &interpreter, const Node &node) {
  Frame &frame = interpreter.getFrame();
  frame.result =
      node.optional(0) ? evaluate(interpreter, node[0]) : interpreter.getNone();
  return Flow::Return;
}

static void executeAssert(Interpreter &interpreter, const Node &node) {
  Object *condition = evaluate(interpreter, node[0]);
  if (!condition ||
      (!isa<TensorObject>(condition) && isTruthy(interpreter, condition)))
    return;
  Object *message = node.optional(1)
                        ? evaluate(interpreter, node[1])
                        : interpreter.makeString(node[0].source.str());
  if (!interpreter.getFrame().isInKernel) {
    Object *raised = call(
        interpreter, getLibraryName(interpreter, "builtins", "AssertionError"),
        node.optional(1) ? ArrayRef(message) : ArrayRef<Object *>());
    if (raised)
      raiseInstance(interpreter, *llvm::cast<Instance>(raised));
    return;
  }
  // In a kernel, `assert` is a run-time check even of a constant.
  StringRef check =
      interpreter.getFrame().isJit() ? "device_assert" : "static_assert";
  call(interpreter, getLibraryName(interpreter, "triton.language", check),
       {condition, message});
}

static void deleteName(Interpreter &interpreter, StringRef name) {
  // Only a handler can tell that the name was not bound.
  if (interpreter.getHostState().handlers > 0)
    loadName(interpreter, name);
  if (interpreter.hasFailed())
    return;
  storeName(interpreter, name, nullptr);
  const Frame &frame = interpreter.getFrame();
  const Scope &scope = findWriteScope(*frame.module, *frame.scope, name);
  // A built-in module's `import *` would go on supplying the name.
  if (scope.kind == Scope::Kind::Module &&
      findGlobal(interpreter, *frame.module, name))
    interpreter.raise("NameError",
                      "'{0}' comes from an 'import *', so it cannot be deleted "
                      "at compile time",
                      name);
}

static void executeDelete(Interpreter &interpreter, const Node &target) {
  if (target.isOneOf(NodeKind::Tuple, NodeKind::List)) {
    for (const Node *item : target.children)
      executeDelete(interpreter, *item);
    return;
  }
  if (target.is(NodeKind::Name))
    return deleteName(interpreter, target.text);
  if (interpreter.getFrame().isJit() ||
      !target.isOneOf(NodeKind::Subscript, NodeKind::Attribute)) {
    raiseUnsupported(interpreter, "del");
    return;
  }
  Objects parts = evaluateOperands(interpreter, target);
  if (interpreter.hasFailed())
    return;
  if (target.is(NodeKind::Subscript))
    deleteItem(interpreter, parts[0], parts[1]);
  else
    deleteAttribute(interpreter, parts[0], target.text);
}

/// A bare `tl.advance(...)` looks as if it moved the pointer, but does not.
static void executeExpression(Interpreter &interpreter, const Node &node) {
  if (node.is(NodeKind::String))
    return;
  Object *value = evaluate(interpreter, node);
  auto *instance = dyn_cast_if_present<Instance>(value);
  if (instance && instance->type->name == "block_pointer" &&
      node.is(NodeKind::Call))
    interpreter.reportMisuse("returns a new block pointer, which must be "
                             "assigned to have any effect");
}

static Flow dispatchStatement(Interpreter &interpreter, const Node &node) {
  const Frame &frame = interpreter.getFrame();
  if (frame.generator && findYield(node))
    return executeYield(interpreter, node);
  switch (node.kind) {
  case NodeKind::If:
    return executeIf(interpreter, node);
  case NodeKind::For:
    return executeFor(interpreter, node);
  case NodeKind::While:
    return executeWhile(interpreter, node);
  case NodeKind::Match:
    return executeMatch(interpreter, node);
  case NodeKind::Try:
    return executeTry(interpreter, node);
  case NodeKind::Return:
    return executeReturn(interpreter, node);
  case NodeKind::Break:
    return Flow::Break;
  case NodeKind::Continue:
    return Flow::Continue;
  case NodeKind::With:
    return executeWith(interpreter, node);
  case NodeKind::Global:
  case NodeKind::Nonlocal:
    if (frame.isJit())
      raiseUnsupported(interpreter,
                       node.is(NodeKind::Global) ? "global" : "nonlocal");
    break;
  case NodeKind::Pass:
    break;
  case NodeKind::Assign:
  case NodeKind::AugmentedAssign:
  case NodeKind::AnnotatedAssign:
    executeAssignment(interpreter, node);
    break;
  case NodeKind::Function:
  case NodeKind::Class:
    executeDefinition(interpreter, node);
    break;
  case NodeKind::Import:
  case NodeKind::ImportFrom:
    executeImport(interpreter, node);
    break;
  case NodeKind::Raise:
    executeRaise(interpreter, node);
    break;
  case NodeKind::Assert:
    executeAssert(interpreter, node);
    break;
  case NodeKind::Delete:
    executeDelete(interpreter, node[0]);
    break;
  default:
    executeExpression(interpreter, node);
  }
  return Flow::Next;
}

static Flow execute(Interpreter &interpreter, const Node &node) {
  Frame &frame = interpreter.getFrame();
  if (frame.resumeAt && !isResumedIn(frame, &node))
    return Flow::Next;
  llvm::SaveAndRestore at(frame.at, &node);
  Interpreter::Descent descent(interpreter);
  if (!descent)
    return Flow::Raise;
  size_t earlierCalls = frame.returnedCalls.size();
  Flow flow = dispatchStatement(interpreter, node);
  if (frame.isHost() && hasHitUnknown(interpreter) && !isImport(node)) {
    Unavailable &cause = *deferException(interpreter);
    skipCode(interpreter, cause, &node);
    flow = Flow::Next;
    if (!canSkip(interpreter) || mayJump(node))
      resumeFailure(interpreter, cause);
  }
  frame.returnedCalls.truncate(earlierCalls);
  return interpreter.hasFailed() ? Flow::Raise : flow;
}

Flow executeBlock(Interpreter &interpreter, ArrayRef<const Node *> statements) {
  Frame &frame = interpreter.getFrame();
  while (!statements.empty() && !interpreter.hasFailed()) {
    if (frame.returnedIf)
      return executeUnlessReturned(interpreter, statements);
    Flow flow = execute(interpreter, *statements.consume_front());
    if (frame.isHost() && hasHitUnknown(interpreter) && !statements.empty()) {
      llvm::SaveAndRestore at(frame.at, statements.front());
      Unavailable &cause = *deferException(interpreter);
      skipCode(interpreter, cause, statements);
      resumeFailure(interpreter, cause);
    }
    if (flow != Flow::Next)
      return flow;
  }
  return interpreter.hasFailed() ? Flow::Raise : Flow::Next;
}

} // namespace tilewright::frontend
