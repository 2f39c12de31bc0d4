#include "core/frontend/eval/Structure.h"

#include "core/frontend/eval/Operator.h"

namespace tilewright::frontend {

static Object *zipSequences(Interpreter &interpreter, Sequence &left,
                            const Sequence &right, LeafFunction leaf) {
  if (left.items.size() != right.items.size())
    return nullptr;
  Objects items;
  for (auto [x, y] : llvm::zip(left.items, right.items)) {
    items.push_back(zipLeaves(interpreter, x, y, leaf));
    if (!items.back())
      return nullptr;
  }
  return items == left.items ? &left
                             : interpreter.makeSequence(items, left.flavor);
}

static Object *zipInstances(Interpreter &interpreter, Instance &left,
                            const Instance &right, LeafFunction leaf) {
  if (left.type != right.type || left.fields.size() != right.fields.size())
    return nullptr;
  Instance *result = &left;
  for (auto [name, value] : left.fields) {
    Object *other = right.fields.lookup(name);
    Object *field =
        other ? zipLeaves(interpreter, value, other, leaf) : nullptr;
    if (!field)
      return nullptr;
    if (field == value)
      continue;
    if (result == &left)
      result = interpreter.copy(left);
    result->fields[name] = field;
  }
  return result;
}

Object *zipLeaves(Interpreter &interpreter, Object *left, Object *right,
                  LeafFunction leaf) {
  Interpreter::Descent descent(interpreter);
  if (!descent)
    return nullptr;
  if (isa<Sequence>(left) && isa<Sequence>(right))
    return zipSequences(interpreter, *llvm::cast<Sequence>(left),
                        *llvm::cast<Sequence>(right), leaf);
  if (isa<Instance>(left) && isa<Instance>(right))
    return zipInstances(interpreter, *llvm::cast<Instance>(left),
                        *llvm::cast<Instance>(right), leaf);
  return leaf(left, right);
}

bool isSameConstant(Interpreter &interpreter, Object *left, Object *right) {
  auto *x = dyn_cast<NumberObject>(left);
  auto *y = dyn_cast<NumberObject>(right);
  if (x && y)
    return x->value.str() == y->value.str();
  return left->kind == right->kind && areEqual(interpreter, left, right);
}

Object *makeUnavailable(Interpreter &interpreter, const llvm::Twine &message,
                        StringRef note) {
  Exception reason = {.type = "NameError",
                      .message = message.str(),
                      .notes = {{interpreter.getSite(), note.str()}}};
  return interpreter.make(Unavailable{.reason = std::move(reason)});
}

} // namespace tilewright::frontend
