#include "core/frontend/eval/Assignment.h"
#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Call.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Expression.h"
#include "core/frontend/eval/Import.h"
#include "core/frontend/eval/Names.h"
#include "core/frontend/eval/Operator.h"
#include "core/frontend/eval/Speculation.h"
#include "core/frontend/eval/Statement.h"
#include "core/frontend/eval/Unknown.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {
namespace {

/// What surrounds the statements of a `try` or `with`.
struct Guard {
  ArrayRef<const Node *> handlers;
  const Node *otherwise = nullptr;
  /// Whether a context manager may end the block at any exception.
  bool swallows = false;
  bool maySpeculate = true;
};

} // namespace

/// The words of a built-in exception are not CPython's, so no program may read
/// them.
static void hideMessage(Interpreter &interpreter, Instance &raised) {
  Exception reason = {.type = "RuntimeError",
                      .message = "the words of Python's own exceptions are not "
                                 "known at compile time"};
  raised.fields["args"] = interpreter.make(Unavailable{.reason = reason});
}

std::nullptr_t raiseInstance(Interpreter &interpreter, Instance &instance) {
  if (interpreter.hasFailed())
    return nullptr;
  std::string message;
  if (auto *args =
          dyn_cast_if_present<Sequence>(instance.fields.lookup("args"));
      args && args->items.size() == 1)
    message = toMessage(interpreter, args->items.front());
  if (!interpreter.getFrame().isLibrary())
    message =
        instance.type->name.str() + (message.empty() ? "" : ": ") + message;
  if (interpreter.hasFailed())
    return nullptr;
  interpreter.raiseText(instance.type->name, message, /*isExact=*/true);
  interpreter.getException().instance = &instance;
  return nullptr;
}

static void raiseHandledAgain(Interpreter &interpreter) {
  for (const Frame *frame = &interpreter.getFrame(); frame;
       frame = frame->caller) {
    if (frame->handled) {
      interpreter.rethrow(*frame->handled);
      return;
    }
  }
  interpreter.raise("RuntimeError", "there is no exception to raise again");
}

void executeRaise(Interpreter &interpreter, const Node &node) {
  if (!node.optional(0))
    return raiseHandledAgain(interpreter);
  Object *raised = evaluate(interpreter, node[0]);
  if (isa_and_present<Class>(raised))
    raised = call(interpreter, raised, {});
  if (!isLibraryInstance(raised, "BaseException")) {
    interpreter.raise("TypeError", "'raise' needs an exception");
    return;
  }
  auto *instance = llvm::cast<Instance>(raised);
  raiseInstance(interpreter, *instance);
  if (interpreter.getFrame().isLibrary() && node[0].is(NodeKind::Call))
    hideMessage(interpreter, *instance);
}

/// Takes the pending exact exception, and gives it an instance.
static Exception takeRaised(Interpreter &interpreter) {
  Exception caught = interpreter.takeException();
  if (caught.instance)
    return caught;
  caught.instance = dyn_cast_if_present<Instance>(call(
      interpreter, getLibraryName(interpreter, "builtins", caught.type), {}));
  if (caught.instance)
    hideMessage(interpreter, *caught.instance);
  return caught;
}

static bool handles(Interpreter &interpreter, const Node &handler,
                    Object *raised) {
  if (!handler.optional(0))
    return true;
  Object *type = evaluate(interpreter, handler[0]);
  Object *isInstance = getLibraryName(interpreter, "builtins", "isinstance");
  return isTruthy(interpreter, call(interpreter, isInstance, {raised, type}));
}

static Flow refuseConstruct(Interpreter &interpreter, StringRef construct) {
  raiseUnsupported(interpreter, construct);
  return Flow::Raise;
}

/// A generator can be resumed only in the body of a `try`.
static Flow executeWithoutYield(Interpreter &interpreter, const Node *block) {
  Flow flow = executeBlock(interpreter, getStatements(block));
  if (flow != Flow::Yield)
    return flow;
  return refuseConstruct(interpreter, "yield' in 'except', 'else' or 'finally");
}

static Flow runHandler(Interpreter &interpreter, const Node &handler,
                       const Exception &caught, Object *value) {
  llvm::SaveAndRestore handled(interpreter.getFrame().handled, &caught);
  const Node *name = handler.optional(1);
  if (name)
    storeName(interpreter, name->text, value);
  Flow flow = executeWithoutYield(interpreter, &handler[2]);
  if (name)
    storeName(interpreter, name->text, nullptr);
  return flow;
}

static Flow handleException(Interpreter &interpreter, const Guard &guard) {
  Exception caught = takeRaised(interpreter);
  for (const Node *handler : guard.handlers)
    if (!interpreter.hasFailed() &&
        handles(interpreter, *handler, caught.instance))
      return runHandler(interpreter, *handler, caught, caught.instance);
  if (!guard.swallows)
    interpreter.rethrow(caught);
  return interpreter.hasFailed() ? Flow::Raise : Flow::Next;
}

static Flow executeUnderHandler(Interpreter &interpreter,
                                const Node *statement) {
  int &handlers = interpreter.getHostState().handlers;
  llvm::SaveAndRestore handling(handlers, handlers + 1);
  return executeBlock(interpreter, statement);
}

static Flow runGuarded(Interpreter &interpreter, ArrayRef<const Node *> body,
                       const Guard &guard);

/// Follows both the case that the statement before `rest` has raised, which
/// leaves the names in `unbound` as they were, and the case that it has not.
static Flow speculateOnFailure(Interpreter &interpreter,
                               ArrayRef<const Node *> rest, const Guard &guard,
                               const Variables &unbound) {
  Unavailable &cause = *deferException(interpreter);
  // If it raises that again, nothing handles it.
  Exception fatal = cause.reason;
  fatal.isExact = true;
  size_t count = 1 + guard.handlers.size() + guard.swallows;
  return runAlternatives(interpreter, cause, count, [&](size_t index) {
    if (index == 0)
      return runGuarded(interpreter, rest, guard);
    for (auto [name, value] : unbound)
      storeName(interpreter, name, value);
    if (guard.swallows)
      return Flow::Next;
    return runHandler(interpreter, *guard.handlers[index - 1], fatal, &cause);
  });
}

static Flow runGuarded(Interpreter &interpreter, ArrayRef<const Node *> body,
                       const Guard &guard) {
  Interpreter::Descent descent(interpreter);
  while (descent && !body.empty()) {
    const Node *statement = body.consume_front();
    Variables unbound;
    const Frame &frame = interpreter.getFrame();
    if (isImport(*statement))
      for (StringRef name : findBoundNames(statement))
        unbound[name] = findWriteScope(*frame.module, *frame.scope, name)
                            .variables.lookup(name);
    Flow flow = executeUnderHandler(interpreter, statement);
    if (flow == Flow::Next)
      continue;
    if (flow != Flow::Raise)
      return flow;
    if (interpreter.getException().isExact)
      return handleException(interpreter, guard);
    if (hasHitUnknown(interpreter) && canSkip(interpreter) &&
        guard.maySpeculate && !mayJump(*statement))
      return speculateOnFailure(interpreter, body, guard, unbound);
  }
  return executeWithoutYield(interpreter, guard.otherwise);
}

/// CPython closes a generator that is dropped, which runs its clean-up at a
/// time that only reference counts tell.
static Flow refuseUnfinished(Interpreter &interpreter) {
  if (interpreter.getFrame().generator->isManaged)
    return Flow::Yield;
  return refuseConstruct(interpreter, "yield' under 'finally' or 'with");
}

static bool seesClosing(const Node *handler) {
  return !handler->optional(0) ||
         (*handler)[0].source.contains("BaseException") ||
         (*handler)[0].source.contains("GeneratorExit");
}

Flow executeTry(Interpreter &interpreter, const Node &node) {
  if (interpreter.getFrame().isJit())
    return refuseConstruct(interpreter, "try");
  const Node *last = node.optional(2);
  Guard guard = {.handlers = node.children.drop_front(3),
                 .otherwise = node.optional(1),
                 .maySpeculate = !last || !mayJump(*last)};
  Flow flow = runGuarded(interpreter, node[0].children, guard);
  if (flow == Flow::Yield)
    return last || llvm::any_of(guard.handlers, seesClosing)
               ? refuseUnfinished(interpreter)
               : flow;
  if (!last || (interpreter.hasFailed() && !interpreter.getException().isExact))
    return flow;
  std::optional<Exception> pending = interpreter.catchException();
  Object *result = interpreter.getFrame().result;
  if (Flow ending = executeWithoutYield(interpreter, last);
      ending != Flow::Next)
    return ending;
  interpreter.getFrame().result = result;
  if (pending)
    interpreter.rethrow(*pending);
  return flow;
}

static Flow runUnderUnknownManager(Interpreter &interpreter, const Node &body,
                                   ArrayRef<const Node *> items) {
  Unavailable &cause = *deferException(interpreter);
  skipCode(interpreter, cause, items);
  Flow flow = runGuarded(interpreter, body.children, {.swallows = true});
  if (flow == Flow::Yield)
    resumeFailure(interpreter, cause);
  // Leaving the block runs the managers' code again.
  for (const Node *item : items)
    if (!interpreter.hasFailed())
      skipCode(interpreter, cause, &(*item)[0], Use::Escape);
  return interpreter.hasFailed() ? Flow::Raise : flow;
}

static Object *enterManager(Interpreter &interpreter, const Node &item) {
  Frame &frame = interpreter.getFrame();
  if (frame.resumeAt)
    return frame.generator->open.lookup(&item);
  Object *manager = evaluate(interpreter, item[0]);
  if (!manager)
    return nullptr;
  frame.returnedCalls.emplace_back(&item[0], manager);
  if (frame.generator)
    frame.generator->open[&item] = manager;
  Object *value =
      call(interpreter, getAttribute(interpreter, manager, "__enter__"), {});
  if (value && item.optional(1))
    bindTarget(interpreter, item[1], value);
  return interpreter.hasFailed() ? nullptr : manager;
}

static Flow exitManager(Interpreter &interpreter, Object *manager, Flow flow) {
  Objects details(3, interpreter.getNone());
  std::optional<Exception> caught;
  if (flow == Flow::Raise) {
    caught = takeRaised(interpreter);
    if (interpreter.hasFailed())
      return flow;
    details = {caught->instance->type, caught->instance,
               getLibraryName(interpreter, "builtins", "_TRACEBACK")};
  }
  Object *swallows = call(
      interpreter, getAttribute(interpreter, manager, "__exit__"), details);
  if (swallows && caught && isTruthy(interpreter, swallows))
    return Flow::Next;
  if (caught)
    interpreter.rethrow(*caught);
  return interpreter.hasFailed() ? Flow::Raise : flow;
}

static Flow runWithItems(Interpreter &interpreter, const Node &body,
                         ArrayRef<const Node *> items) {
  if (items.empty())
    return executeBlock(interpreter, body.children);
  Interpreter::Descent descent(interpreter, Interpreter::Descent::kHeavy);
  Object *manager = enterManager(interpreter, *items.front());
  if (!manager)
    return hasHitUnknown(interpreter) && canSkip(interpreter)
               ? runUnderUnknownManager(interpreter, body, items)
               : Flow::Raise;
  int &handlers = interpreter.getHostState().handlers;
  ++handlers;
  Flow flow = runWithItems(interpreter, body, items.drop_front());
  --handlers;
  if (flow == Flow::Yield)
    return refuseUnfinished(interpreter);
  if (flow == Flow::Raise && !interpreter.getException().isExact)
    return flow;
  return exitManager(interpreter, manager, flow);
}

Flow executeWith(Interpreter &interpreter, const Node &node) {
  if (interpreter.getFrame().isJit())
    return refuseConstruct(interpreter, "with");
  return runWithItems(interpreter, node[0], node.children.drop_front());
}

} // namespace tilewright::frontend
