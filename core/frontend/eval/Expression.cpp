#include "core/frontend/eval/Expression.h"

#include "core/frontend/eval/Assignment.h"
#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Branch.h"
#include "core/frontend/eval/Call.h"
#include "core/frontend/eval/Collection.h"
#include "core/frontend/eval/Definition.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Import.h"
#include "core/frontend/eval/Iterator.h"
#include "core/frontend/eval/Names.h"
#include "core/frontend/eval/Operator.h"
#include "core/frontend/eval/Unknown.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {

std::nullptr_t raiseUnsupported(Interpreter &interpreter, StringRef construct) {
  return interpreter.raise(
      "NotImplementedError", "'{0}' is not supported {1}", construct,
      interpreter.getFrame().isJit() ? "in a kernel"
                                     : "in code that runs at compile time");
}

static Object *evaluateNumber(Interpreter &interpreter, const Node &node) {
  interpreter.spendOnText(node.text.size());
  std::optional<Number> number = node.is(NodeKind::Float)
                                     ? Number::parseFloat(node.text)
                                     : Number::parseInt(node.text, 0);
  if (!number)
    return interpreter.raise("SyntaxError",
                             "this number is malformed or too large");
  return interpreter.makeNumber(*number);
}

static Object *evaluateField(Interpreter &interpreter, const Node &node) {
  Object *value = evaluate(interpreter, node[0]);
  if (!value)
    return nullptr;
  if (!node.text.empty())
    value =
        interpreter.makeString(node.text == "s" ? toText(interpreter, value)
                                                : toRepr(interpreter, value));
  if (!node.optional(1) && !getInstance(value))
    return value;
  Object *format = node.optional(1) ? evaluate(interpreter, node[1])
                                    : interpreter.makeString("");
  return call(interpreter, getLibraryName(interpreter, "builtins", "format"),
              {value, format});
}

static Object *evaluateFString(Interpreter &interpreter, const Node &node) {
  std::string text;
  for (const Node *part : node.children)
    if (Object *value = evaluate(interpreter, *part))
      text += toText(interpreter, value);
  return interpreter.makeString(text);
}

void evaluateItems(Interpreter &interpreter, ArrayRef<const Node *> nodes,
                   Objects &items) {
  for (const Node *node : nodes) {
    if (!node->is(NodeKind::Starred))
      items.push_back(evaluate(interpreter, *node));
    else if (Object *iterable = evaluate(interpreter, (*node)[0]))
      llvm::append_range(items, iterate(interpreter, iterable));
  }
}

/// Evaluates a `KeyValue` or a `**dict` into alternating keys and values.
static void evaluateEntry(Interpreter &interpreter, const Node &node,
                          Objects &items) {
  if (node.is(NodeKind::KeyValue))
    return evaluateItems(interpreter, node.children, items);
  if (Object *mapping = evaluate(interpreter, node[0]))
    for (Object *key : getKeys(interpreter, mapping))
      items.append({key, interpreter.hasFailed()
                             ? nullptr
                             : getItem(interpreter, mapping, key)});
}

/// Makes the collection that a display or comprehension of `kind` gives.
static Object *collect(Interpreter &interpreter, NodeKind kind,
                       ArrayRef<Object *> items) {
  if (interpreter.hasFailed())
    return nullptr;
  if (kind == NodeKind::Set || kind == NodeKind::SetComprehension)
    return makeSet(interpreter, items);
  if (kind == NodeKind::Dict || kind == NodeKind::DictComprehension) {
    auto *dict = interpreter.make<Dict>();
    for (size_t i = 0; i < items.size() && !interpreter.hasFailed(); i += 2)
      setItem(interpreter, dict, items[i], items[i + 1]);
    return dict;
  }
  // A kernel's lists are tuples, so that no branch or loop can change them.
  bool isTuple = kind == NodeKind::Tuple || interpreter.getFrame().isUserJit();
  return interpreter.makeSequence(items, isTuple ? Sequence::Flavor::Tuple
                                                 : Sequence::Flavor::List);
}

static Object *evaluateDisplay(Interpreter &interpreter, const Node &node) {
  Objects items;
  for (const Node *element : node.children) {
    if (node.is(NodeKind::Dict))
      evaluateEntry(interpreter, *element, items);
    else if (!node.is(NodeKind::Set) || !element->is(NodeKind::Starred))
      evaluateItems(interpreter, element, items);
    else if (Object *iterable = evaluate(interpreter, (*element)[0]))
      llvm::append_range(items, getMembers(interpreter, iterable));
  }
  return collect(interpreter, node.kind, items);
}

static Object *evaluateComprehension(Interpreter &interpreter,
                                     const Node &node) {
  Frame &frame = interpreter.getFrame();
  Iterator *generator = startComprehension(interpreter, node);
  if (!generator || (node.is(NodeKind::GeneratorExpression) && !frame.isJit()))
    return generator;
  Objects items;
  while (Object *item = advance(interpreter, generator)) {
    if (node.is(NodeKind::DictComprehension) && isa<Sequence>(item))
      llvm::append_range(items, llvm::cast<Sequence>(item)->items);
    else
      items.push_back(item);
  }
  if (frame.isHost() && interpreter.hasFailed())
    frame.returnedCalls.emplace_back(&node[1][1], generator);
  if (node.is(NodeKind::DictComprehension) && !node[0].is(NodeKind::KeyValue))
    return interpreter.raise("SyntaxError", "unpacking is not allowed here");
  return collect(interpreter, node.kind, items);
}

static Object *evaluateSlice(Interpreter &interpreter, const Node &node) {
  auto evaluatePart = [&](size_t index) {
    return node.optional(index) ? evaluate(interpreter, node[index])
                                : interpreter.getNone();
  };
  return interpreter.make(Slice{.start = evaluatePart(0),
                                .stop = evaluatePart(1),
                                .step = evaluatePart(2)});
}

/// Folds `and` or `or` over `count` operands. A constant decides at once or
/// drops out; tensors are combined element by element, with no short cut.
static Object *foldLogical(Interpreter &interpreter, bool isAnd, size_t count,
                           llvm::function_ref<Object *(size_t)> getOperand) {
  Object *combined = nullptr;
  Object *last = nullptr;
  for (size_t i = 0; i < count; ++i) {
    last = getOperand(i);
    if (!last)
      return nullptr;
    auto *tensor = dyn_cast<TensorObject>(last);
    if (!tensor) {
      // Python does not test the last operand.
      if (i + 1 == count && !combined)
        return last;
      if (isTruthy(interpreter, last) != isAnd)
        return last;
      continue;
    }
    for (Object *operand : {combined, last})
      if (combined && !llvm::cast<TensorObject>(operand)->value.dtype.isBool())
        return interpreter.getBuilder().fail(
            "needs boolean tensors, but got {0}; compare it with 0",
            describe(interpreter, operand));
    combined = combined
                   ? applyOperator(interpreter,
                                   isAnd ? Operator::BitAnd : Operator::BitOr,
                                   combined, last)
                   : last;
  }
  return combined ? combined : last;
}

static Object *evaluateComparison(Interpreter &interpreter, const Node &node) {
  Object *left = evaluate(interpreter, node[0]);
  return foldLogical(
      interpreter, /*isAnd=*/true, node.children.size() - 1,
      [&](size_t index) -> Object * {
        const Node &comparand = node[index + 1];
        Object *right = evaluate(interpreter, comparand[0]);
        if (!right)
          return nullptr;
        llvm::SaveAndRestore at(interpreter.getFrame().at, &comparand);
        if (node.children.size() > 2 &&
            (isa<TensorObject>(left) || isa<TensorObject>(right)))
          return interpreter.raise(
              "TypeError", "comparisons of tensors cannot be chained; "
                           "write (a < b) & (c < d), with the parentheses");
        return applyOperator(interpreter, comparand.op,
                             std::exchange(left, right), right);
      });
}

static Object *evaluateConditional(Interpreter &interpreter, const Node &node) {
  Object *condition = evaluate(interpreter, node[0]);
  if (!condition)
    return nullptr;
  if (auto *tensor = dyn_cast<TensorObject>(condition))
    return evaluateAtRunTime(interpreter, tensor->value, node[1], node[2]);
  return evaluate(interpreter, node[isTruthy(interpreter, condition) ? 1 : 2]);
}

Objects evaluateOperands(Interpreter &interpreter, const Node &node) {
  Objects operands;
  for (const Node *child : node.children)
    operands.push_back(evaluate(interpreter, *child));
  return operands;
}

/// The expressions that evaluate all their children first.
static Object *evaluateStrict(Interpreter &interpreter, const Node &node) {
  Objects operands = evaluateOperands(interpreter, node);
  if (interpreter.hasFailed())
    return nullptr;
  if (node.is(NodeKind::Attribute))
    return getAttribute(interpreter, operands[0], node.text);
  if (node.is(NodeKind::Subscript))
    return getItem(interpreter, operands[0], operands[1]);
  if (node.is(NodeKind::Unary))
    return applyOperator(interpreter, node.op, operands[0]);
  return applyOperator(interpreter, node.op, operands[0], operands[1]);
}

static Object *dispatchExpression(Interpreter &interpreter, const Node &node) {
  switch (node.kind) {
  case NodeKind::Name:
    return loadName(interpreter, node.text);
  case NodeKind::Integer:
  case NodeKind::Float:
    return evaluateNumber(interpreter, node);
  case NodeKind::String:
    return interpreter.makeString(node.text.str());
  case NodeKind::Bytes:
    return call(interpreter,
                getLibraryName(interpreter, "_bytes", "from_literal"),
                {evaluate(interpreter, node[0])});
  case NodeKind::FString:
    return evaluateFString(interpreter, node);
  case NodeKind::Field:
    return evaluateField(interpreter, node);
  case NodeKind::None:
    return interpreter.getNone();
  case NodeKind::True:
  case NodeKind::False:
    return interpreter.getBool(node.is(NodeKind::True));
  case NodeKind::Ellipsis:
    return getLibraryName(interpreter, "builtins", "Ellipsis");
  case NodeKind::Tuple:
  case NodeKind::List:
  case NodeKind::Set:
  case NodeKind::Dict:
    return evaluateDisplay(interpreter, node);
  case NodeKind::ListComprehension:
  case NodeKind::SetComprehension:
  case NodeKind::DictComprehension:
  case NodeKind::GeneratorExpression:
    return evaluateComprehension(interpreter, node);
  case NodeKind::Attribute:
  case NodeKind::Subscript:
  case NodeKind::Unary:
  case NodeKind::Binary:
    return evaluateStrict(interpreter, node);
  case NodeKind::Slice:
    return evaluateSlice(interpreter, node);
  case NodeKind::Call:
    return evaluateCall(interpreter, node);
  case NodeKind::And:
  case NodeKind::Or:
    return foldLogical(
        interpreter, node.is(NodeKind::And), node.children.size(),
        [&](size_t i) { return evaluate(interpreter, node[i]); });
  case NodeKind::Compare:
    return evaluateComparison(interpreter, node);
  case NodeKind::Conditional:
    return evaluateConditional(interpreter, node);
  case NodeKind::Lambda:
    return makeFunction(interpreter, node);
  case NodeKind::NamedExpression:
    executeAssignment(interpreter, node);
    return evaluate(interpreter, node[0]);
  case NodeKind::Yield:
  case NodeKind::YieldFrom:
    return raiseUnsupported(
        interpreter, interpreter.getFrame().isJit()
                         ? "yield"
                         : "yield' inside an expression, as in 'f((yield))");
  case NodeKind::Unsupported:
    return raiseUnsupported(interpreter, node.text);
  default:
    return interpreter.raise("SyntaxError", "unpacking is not allowed here");
  }
}

Object *evaluate(Interpreter &interpreter, const Node &node) {
  llvm::SaveAndRestore at(interpreter.getFrame().at, &node);
  Interpreter::Descent descent(interpreter);
  Object *value = descent ? dispatchExpression(interpreter, node) : nullptr;
  if (interpreter.hasFailed())
    return nullptr;
  bool isNamed = node.isOneOf(NodeKind::Name, NodeKind::Attribute);
  return requireKnown(interpreter, value,
                      isNamed && !interpreter.getFrame().isLibrary() ? node.text
                                                                     : "")
             ? value
             : nullptr;
}

} // namespace tilewright::frontend
