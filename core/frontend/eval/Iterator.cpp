#include "core/frontend/eval/Iterator.h"

#include "core/frontend/eval/Assignment.h"
#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Collection.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Expression.h"
#include "core/frontend/eval/Names.h"
#include "core/frontend/eval/Operator.h"
#include "core/frontend/eval/Unknown.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {

Object *getIterator(Interpreter &interpreter, Object *iterable) {
  if (!iterable || !requireKnown(interpreter, iterable))
    return nullptr;
  if (isa<Iterator>(iterable))
    return iterable;
  if (auto *string = dyn_cast<StringObject>(iterable))
    iterable = interpreter.makeSequence(getCharacters(interpreter, *string));
  if (!isa<Sequence, Dict>(iterable)) {
    Object *made = callSpecialMethod(interpreter, iterable, "__iter__");
    if (!made)
      return interpreter.raise("TypeError", "cannot iterate over {0}",
                               describe(interpreter, iterable));
    // The library may give all the items at once.
    if (!isa<Sequence>(made))
      return made;
    iterable = made;
  }
  if (auto *set = dyn_cast<Sequence>(iterable);
      set && set->isSet() && set->items.size() > 1)
    return interpreter.raise("TypeError",
                             "the order of a set is not known at compile time; "
                             "use sorted() or a tuple");
  auto *iterator = interpreter.make(Iterator{.container = iterable});
  if (auto *dict = dyn_cast<Dict>(iterable))
    iterator->keys = dict->keys;
  return interpreter.spend(std::ssize(iterator->keys)) ? iterator : nullptr;
}

static Object *advanceInContainer(Interpreter &interpreter,
                                  Iterator &iterator) {
  if (!requireKnown(interpreter, iterator.container))
    return nullptr;
  auto *dict = dyn_cast<Dict>(iterator.container);
  const Objects &items =
      dict ? dict->keys : llvm::cast<Sequence>(iterator.container)->items;
  size_t next = iterator.position++;
  // A key that goes and comes again moves to the end.
  if (dict && (items.size() != iterator.keys.size() ||
               (!items.empty() && items.back() != iterator.keys.back()) ||
               (next < items.size() && items[next] != iterator.keys[next])))
    return interpreter.raise("RuntimeError",
                             "the dict has changed during the iteration");
  return next < items.size() ? items[next] : nullptr;
}

/// The order in which a set is built does not matter.
static Object *openClause(Interpreter &interpreter, const Node &comprehension,
                          const Node &clause) {
  Object *iterable = evaluate(interpreter, clause[1]);
  if (iterable && comprehension.is(NodeKind::SetComprehension))
    if (auto *set = dyn_cast<Sequence>(iterable); set && set->isSet())
      iterable = interpreter.makeSequence(set->items);
  return getIterator(interpreter, iterable);
}

Iterator *startComprehension(Interpreter &interpreter, const Node &node) {
  const Frame &frame = interpreter.getFrame();
  Object *outermost = openClause(interpreter, node, node[1]);
  if (!outermost)
    return nullptr;
  auto *generator = interpreter.make<Iterator>();
  generator->code = &node;
  generator->module = frame.module;
  generator->function = frame.isJit() ? frame.function : nullptr;
  generator->open[&node[1]] = outermost;
  generator->scope = interpreter.makeScope(Scope::Kind::Comprehension,
                                           getClosure(frame.scope));
  for (StringRef name : findComprehensionNames(node))
    generator->scope->variables[name] = nullptr;
  return generator;
}

/// Moves the innermost open `for` on, and then opens the clauses after it.
static Object *advanceClauses(Interpreter &interpreter, Iterator &generator) {
  const Node &node = *generator.code;
  while (!generator.open.empty() && interpreter.spend(1)) {
    auto [clause, iterator] = generator.open.back();
    Object *item = advance(interpreter, iterator);
    if (!item) {
      if (!interpreter.hasFailed())
        generator.open.pop_back();
      continue;
    }
    bindTarget(interpreter, (*clause)[0], item);
    const auto *next = llvm::find(node.children, clause) + 1;
    for (; next != node.children.end() && (*next)->is(NodeKind::IfClause);
         ++next)
      if (!isTruthy(interpreter, evaluate(interpreter, (**next)[0])))
        break;
    if (next != node.children.end()) {
      if ((*next)->is(NodeKind::ForClause))
        generator.open[*next] = openClause(interpreter, node, **next);
      continue;
    }
    if (!node[0].is(NodeKind::KeyValue))
      return evaluate(interpreter, node[0]);
    Objects pair;
    evaluateItems(interpreter, node[0].children, pair);
    return interpreter.hasFailed() ? nullptr : interpreter.makeSequence(pair);
  }
  return nullptr;
}

static Object *runGenerator(Interpreter &interpreter, Iterator &generator,
                            Object *sent, Instance *thrown) {
  const Node &code = *generator.code;
  // A generator expression outlives its frame, but not in a kernel.
  bool hasOwnFrame =
      code.is(NodeKind::Function) ||
      (code.is(NodeKind::GeneratorExpression) && !generator.function);
  if (!hasOwnFrame) {
    llvm::SaveAndRestore inner(interpreter.getFrame().scope, generator.scope);
    return advanceClauses(interpreter, generator);
  }
  Frame frame{.module = generator.module,
              .scope = generator.scope,
              .at = &code,
              .function = generator.function,
              .isInKernel = interpreter.getFrame().isInKernel,
              .generator = &generator,
              .resumeAt = generator.waitsAt,
              .sent = sent,
              .thrown = thrown};
  auto running = interpreter.enter(frame);
  if (code.is(NodeKind::GeneratorExpression))
    return advanceClauses(interpreter, generator);
  Flow flow = executeBlock(interpreter, code[1].children);
  if (flow == Flow::Return)
    generator.returned = frame.result;
  return flow == Flow::Yield ? frame.result : nullptr;
}

Object *resumeGenerator(Interpreter &interpreter, Iterator &generator,
                        Object *sent, Instance *thrown) {
  Interpreter::Descent descent(interpreter);
  if (!descent || !beginChange(interpreter, &generator))
    return nullptr;
  bool isWaiting =
      generator.state == Iterator::State::Waiting && generator.waitsAt;
  if (generator.state == Iterator::State::Running ||
      (!isWaiting && (thrown || !isa<NoneObject>(sent))))
    return interpreter.raise("ValueError",
                             "this generator does not wait at a 'yield'");
  if (generator.state == Iterator::State::Done)
    return generator.returned = nullptr;
  generator.state = Iterator::State::Running;
  Object *item = generator.container
                     ? advanceInContainer(interpreter, generator)
                     : runGenerator(interpreter, generator, sent, thrown);
  generator.state = item ? Iterator::State::Waiting : Iterator::State::Done;
  if (!interpreter.hasFailed())
    return item;
  Exception &exception = interpreter.getException();
  if (exception.type == "StopIteration")
    exception.isExact = false;
  if (!exception.isExact)
    generator.lostBy =
        interpreter.make(Unavailable{.reason = exception, .isUnknown = true});
  return nullptr;
}

Object *advance(Interpreter &interpreter, Object *iterator) {
  if (interpreter.hasFailed())
    return nullptr;
  if (auto *builtin = dyn_cast<Iterator>(iterator))
    return resumeGenerator(interpreter, *builtin, interpreter.getNone());
  int &handlers = interpreter.getHostState().handlers;
  llvm::SaveAndRestore handling(handlers, handlers + 1);
  Object *item = callSpecialMethod(interpreter, iterator, "__next__");
  if (item || interpreter.catchException("StopIteration"))
    return item;
  return interpreter.raise("TypeError", "{0} is not an iterator",
                           describe(interpreter, iterator));
}

const Node *findYield(const Node &statement) {
  const Node *value =
      statement.is(NodeKind::Assign) ? statement.children.back() : &statement;
  return value->isOneOf(NodeKind::Yield, NodeKind::YieldFrom) ? value : nullptr;
}

/// The next item of `yield from`; null once its iterator is at the end.
static Object *delegate(Interpreter &interpreter, const Node &yield,
                        bool isResumed, Object *&outcome) {
  Frame &frame = interpreter.getFrame();
  if (!isResumed) {
    Object *source = getIterator(interpreter, evaluate(interpreter, yield[0]));
    frame.generator->open[&yield] = source;
  }
  Object *source = frame.generator->open[&yield];
  auto *inner = dyn_cast_if_present<Iterator>(source);
  if (isResumed && (frame.thrown || !isa<NoneObject>(frame.sent)))
    return raiseUnsupported(interpreter, "send' through 'yield from");
  Object *item = advance(interpreter, source);
  outcome = inner && inner->returned ? inner->returned : interpreter.getNone();
  return item;
}

Flow executeYield(Interpreter &interpreter, const Node &statement) {
  Frame &frame = interpreter.getFrame();
  const Node &yield = *findYield(statement);
  bool isResumed = std::exchange(frame.resumeAt, nullptr) != nullptr;
  Object *outcome = frame.sent;
  Object *item = nullptr;
  if (yield.is(NodeKind::YieldFrom))
    item = delegate(interpreter, yield, isResumed, outcome);
  else if (isResumed && frame.thrown)
    raiseInstance(interpreter, *frame.thrown);
  else if (!isResumed)
    item = yield.optional(0) ? evaluate(interpreter, yield[0])
                             : interpreter.getNone();
  if (item) {
    frame.generator->waitsAt = &statement;
    frame.result = item;
    return Flow::Yield;
  }
  if (statement.is(NodeKind::Assign))
    for (const Node *target : statement.children.drop_back())
      bindTarget(interpreter, *target, outcome);
  return Flow::Next;
}

} // namespace tilewright::frontend
