#include "core/frontend/eval/Assignment.h"

#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Collection.h"
#include "core/frontend/eval/Expression.h"
#include "core/frontend/eval/Names.h"
#include "core/frontend/eval/Operator.h"
#include "core/frontend/eval/Unknown.h"
#include "core/frontend/tensor/Cast.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {

/// Like upstream, this goes by the text, which also covers quoted annotations.
bool isConstexprAnnotation(const Node *annotation) {
  return annotation && annotation->source.contains("constexpr");
}

/// Turns the numbers in `value`, and in its tuples, into tensors.
static Object *decayNumbers(Interpreter &interpreter, Object *value) {
  Interpreter::Descent descent(interpreter);
  if (!descent || !requireKnown(interpreter, value))
    return nullptr;
  if (auto *number = dyn_cast<NumberObject>(value))
    return interpreter.makeTensor(
        toTensor(interpreter.getBuilder(), number->value));
  if (isLibraryInstance(value, "NamedTuple")) {
    Instance *result = interpreter.copy(*llvm::cast<Instance>(value));
    for (auto &field : result->fields)
      field.second = decayNumbers(interpreter, field.second);
    return result;
  }
  auto *sequence = dyn_cast<Sequence>(value);
  if (!sequence || sequence->isSet())
    return value;
  Objects items;
  for (Object *item : sequence->items)
    items.push_back(decayNumbers(interpreter, item));
  return interpreter.makeSequence(items);
}

/// The names that the running scope has declared: the fields
/// of a class, in order, or the constants that a kernel will assign later. The
/// annotations themselves often need packages that are not there, so their
/// text stands for them.
static Dict *getDeclaredNames(Interpreter &interpreter) {
  return dyn_cast_if_present<Dict>(
      interpreter.getFrame().scope->variables.lookup("__annotations__"));
}

static void declareName(Interpreter &interpreter, StringRef name,
                        StringRef annotation) {
  if (!getDeclaredNames(interpreter))
    interpreter.getFrame().scope->variables["__annotations__"] =
        interpreter.make<Dict>();
  setItem(interpreter, getDeclaredNames(interpreter),
          interpreter.makeString(name.str()),
          interpreter.makeString(annotation.str()));
}

static void bindName(Interpreter &interpreter, StringRef name, Object *value,
                     bool decays) {
  if (decays) {
    Dict *declared = getDeclaredNames(interpreter);
    if (!declared || !containsItem(interpreter, declared,
                                   interpreter.makeString(name.str())))
      value = decayNumbers(interpreter, value);
  }
  storeName(interpreter, name, value);
}

static void unpack(Interpreter &interpreter, const Node &targets, Object *value,
                   bool decays) {
  Objects items = iterate(interpreter, value);
  size_t fixed = llvm::count_if(targets.children, [](const Node *target) {
    return !target->is(NodeKind::Starred);
  });
  if (fixed == targets.children.size() ? items.size() != fixed
                                       : items.size() < fixed) {
    // CPython stops reading an iterator after one item too many.
    interpreter.raiseText(
        "ValueError",
        llvm::formatv("cannot unpack {0} values into {1} names", items.size(),
                      fixed),
        /*isExact=*/!isa<Iterator, Instance>(value));
    return;
  }
  ArrayRef<Object *> rest = items;
  size_t spare = items.size() - fixed;
  for (const Node *target : targets.children) {
    if (!target->is(NodeKind::Starred)) {
      bindTarget(interpreter, *target, rest.consume_front(), decays);
      continue;
    }
    bindTarget(interpreter, (*target)[0],
               interpreter.makeSequence(rest.take_front(spare),
                                        Sequence::Flavor::List),
               decays);
    rest = rest.drop_front(std::exchange(spare, 0));
  }
}

/// Stores `value` in `a.b` or `a[b]`, whose operands are `parts`.
static void storeInto(Interpreter &interpreter, const Node &target,
                      ArrayRef<Object *> parts, Object *value) {
  if (interpreter.hasFailed())
    return;
  if (target.is(NodeKind::Attribute))
    setAttribute(interpreter, parts[0], target.text, value);
  else
    setItem(interpreter, parts[0], parts[1], value);
}

void bindTarget(Interpreter &interpreter, const Node &target, Object *value,
                bool decays) {
  if (interpreter.hasFailed())
    return;
  Frame &frame = interpreter.getFrame();
  llvm::SaveAndRestore at(frame.at, &target);
  if (target.is(NodeKind::Name))
    bindName(interpreter, target.text, value, decays);
  else if (!target.isOneOf(NodeKind::Attribute, NodeKind::Subscript))
    unpack(interpreter, target, value, decays);
  else if (frame.isUserJit() && frame.function->getName() != "__init__")
    interpreter.raise("TypeError",
                      "a kernel cannot change part of a value; "
                      "build a new one, with tl.where for a tensor");
  else
    storeInto(interpreter, target, evaluateOperands(interpreter, target),
              value);
}

static Object *evaluateAugmented(Interpreter &interpreter, const Node &node,
                                 Object *left) {
  Object *right = evaluate(interpreter, node[1]);
  if (!right)
    return nullptr;
  return interpreter.getFrame().isUserJit()
             ? applyOperator(interpreter, node.op, left, right)
             : applyInPlace(interpreter, node.op, left, right);
}

/// `a.b += c` and `a[b] += c`, which evaluate `a` and `b` once.
static void updatePart(Interpreter &interpreter, const Node &node) {
  const Node &target = node[0];
  Objects parts = evaluateOperands(interpreter, target);
  if (interpreter.hasFailed())
    return;
  Object *old = target.is(NodeKind::Attribute)
                    ? getAttribute(interpreter, parts[0], target.text)
                    : getItem(interpreter, parts[0], parts[1]);
  storeInto(interpreter, target, parts,
            evaluateAugmented(interpreter, node, old));
}

void executeAssignment(Interpreter &interpreter, const Node &node) {
  const Frame &frame = interpreter.getFrame();
  bool isAnnotated = node.is(NodeKind::AnnotatedAssign);
  bool isConstant = isAnnotated && isConstexprAnnotation(&node[1]);
  const Node *source = node.children.back();
  if (isAnnotated && node[0].is(NodeKind::Name) &&
      (frame.isClassBody() || (frame.isJit() && isConstant && !source)))
    declareName(interpreter, node[0].text, node[1].source);
  if (!source)
    return;
  if (node.is(NodeKind::AugmentedAssign) && !frame.isUserJit() &&
      node[0].isOneOf(NodeKind::Attribute, NodeKind::Subscript))
    return updatePart(interpreter, node);
  Object *value =
      node.is(NodeKind::AugmentedAssign)
          ? evaluateAugmented(interpreter, node, evaluate(interpreter, node[0]))
          : evaluate(interpreter, *source);
  bool decays = frame.isUserJit() && !isConstant;
  for (const Node *target : node.children.drop_back(isAnnotated ? 2 : 1))
    bindTarget(interpreter, *target, value, decays);
}

} // namespace tilewright::frontend
