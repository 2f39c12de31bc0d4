#include "core/frontend/eval/Operator.h"

#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Collection.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Unknown.h"
#include "core/frontend/eval/Wrapper.h"
#include "core/frontend/tensor/Arithmetic.h"

#include "llvm/ADT/TypeSwitch.h"

namespace tilewright::frontend {

std::optional<Operand> asOperand(Object *object) {
  if (auto *tensor = dyn_cast<TensorObject>(object))
    return tensor->value;
  if (auto *number = dyn_cast<NumberObject>(object))
    return number->value;
  return std::nullopt;
}

bool isTruthy(Interpreter &interpreter, Object *object) {
  if (!object)
    return false;
  return llvm::TypeSwitch<Object *, bool>(object)
      .Case([](NoneObject *) { return false; })
      .Case([](NumberObject *number) { return number->value.isTrue(); })
      .Case([](StringObject *string) { return !string->value.empty(); })
      .Case([](Sequence *sequence) { return !sequence->items.empty(); })
      .Case([](Dict *dict) { return !dict->keys.empty(); })
      .Case([&](TensorObject *) {
        interpreter.reportMisuse("needs a compile-time condition, but got " +
                                 describe(interpreter, object));
        return false;
      })
      .Case([&](Instance *) {
        Object *answer = callSpecialMethod(interpreter, object, "__bool__");
        if (!answer)
          answer = callSpecialMethod(interpreter, object, "__len__");
        auto *number = dyn_cast_if_present<NumberObject>(answer);
        if (answer && !number)
          interpreter.raise("TypeError", "{0} is neither true nor false",
                            describe(interpreter, object));
        return !number || number->value.isTrue();
      })
      .Default(true);
}

/// A kernel's lists are tuples, so there the two are alike.
static bool areOfOneKind(Interpreter &interpreter, const Sequence &left,
                         const Sequence &right) {
  if (left.isSet() || right.isSet())
    return left.isSet() == right.isSet();
  return left.flavor == right.flavor || interpreter.getFrame().isInKernel;
}

static bool areSequencesEqual(Interpreter &interpreter, Sequence &left,
                              Sequence &right) {
  if (!areOfOneKind(interpreter, left, right) ||
      left.items.size() != right.items.size())
    return false;
  // The items are copied, since a user's `__eq__` could change them.
  if (left.isSet())
    return llvm::all_of(Objects(left.items), [&](Object *item) {
      return containsItem(interpreter, &right, item);
    });
  return llvm::equal(
      Objects(left.items), Objects(right.items),
      [&](Object *x, Object *y) { return areEqual(interpreter, x, y); });
}

/// Null, with no exception, if the method is missing or declines.
static Object *tryMethod(Interpreter &interpreter, Object *self,
                         const llvm::Twine &name, Object *other) {
  Object *result = callSpecialMethod(interpreter, self, name.str(), other);
  return isLibraryInstance(result, "NotImplementedType") ? nullptr : result;
}

/// Like `tryMethod`, for an operator. `!=` falls back on `==`.
static Object *tryOperator(Interpreter &interpreter, Object *self,
                           StringRef method, Object *other) {
  if (method != "__ne__" || findSpecialMethod(interpreter, self, method))
    return tryMethod(interpreter, self, method, other);
  Object *isEqual = tryMethod(interpreter, self, "__eq__", other);
  return isEqual ? applyOperator(interpreter, Operator::Not, isEqual) : nullptr;
}

/// Null, with no exception, if neither operand has a method for `op`.
static Object *applySpecialMethod(Interpreter &interpreter, Operator op,
                                  Object *left, Object *right) {
  StringRef reflected = getInfo(op).reflectedMethod;
  Instance *x = getInstance(left);
  Instance *y = getInstance(right);
  // A subclass on the right has the first word.
  bool isRightFirst =
      x && y && x->type != y->type &&
      llvm::is_contained(y->type->lineage, x->type) &&
      (isComparison(op) || findClassAttribute(*y->type, reflected) !=
                               findClassAttribute(*x->type, reflected));
  if (isRightFirst)
    if (Object *result = tryOperator(interpreter, right, reflected, left))
      return result;
  if (Object *result =
          tryOperator(interpreter, left, getInfo(op).method, right))
    return result;
  if (isRightFirst || (x && y && x->type == y->type && !isComparison(op)))
    return nullptr;
  return tryOperator(interpreter, right, reflected, left);
}

/// Whether `object` is a number or a string whose class may redefine operators.
static bool isDerivedValue(Object *object) {
  return !isa<Instance>(object) && getInstance(object);
}

/// Null, with no exception, if `op` has its built-in meaning for the operands.
static Object *applyToDerivedValues(Interpreter &interpreter, Operator op,
                                    Object *left, Object *right) {
  bool mayBeRedefined = left->kind == right->kind &&
                        (isDerivedValue(left) || isDerivedValue(right));
  return mayBeRedefined ? applySpecialMethod(interpreter, op, left, right)
                        : nullptr;
}

static bool comparesByMethod(Object *left, Object *right) {
  return isa<Instance>(left) || isa<Instance>(right) ||
         (isa<Dict>(left) && isa<Dict>(right));
}

bool areEqual(Interpreter &interpreter, Object *left, Object *right) {
  Interpreter::Descent descent(interpreter);
  if (!descent || left == right)
    return left == right;
  if (!requireKnown(interpreter, left) || !requireKnown(interpreter, right))
    return false;
  left = unwrapConstant(interpreter, left);
  right = unwrapConstant(interpreter, right);
  if (left == right)
    return true;
  if (comparesByMethod(left, right))
    return isTruthy(
        interpreter,
        applySpecialMethod(interpreter, Operator::Equal, left, right));
  if (Object *answer =
          applyToDerivedValues(interpreter, Operator::Equal, left, right))
    return isTruthy(interpreter, answer);
  if (left->kind != right->kind)
    return false;
  return llvm::TypeSwitch<Object *, bool>(left)
      .Case([&](NumberObject *number) {
        return llvm::cantFail(compute(Operator::Equal, number->value,
                                      llvm::cast<NumberObject>(right)->value))
            .isTrue();
      })
      .Case([&](StringObject *string) {
        return string->value == llvm::cast<StringObject>(right)->value;
      })
      .Case([&](Sequence *sequence) {
        return areSequencesEqual(interpreter, *sequence,
                                 *llvm::cast<Sequence>(right));
      })
      .Case([&](TypeObject *type) {
        auto *other = llvm::cast<TypeObject>(right);
        return type->dtype == other->dtype && type->shape == other->shape;
      })
      .Case([&](BoundMethod *method) {
        auto *other = llvm::cast<BoundMethod>(right);
        return method->self == other->self &&
               method->function == other->function;
      })
      .Default(false);
}

/// Whether CPython may share one object between these two, or may not.
static bool mayBeShared(Interpreter &interpreter, Object *left, Object *right) {
  if (auto *x = dyn_cast<NumberObject>(left))
    return x->value.str() == llvm::cast<NumberObject>(right)->value.str();
  if (auto *x = dyn_cast<Sequence>(left)) {
    auto *y = llvm::cast<Sequence>(right);
    return !x->isMutable() && x->flavor == y->flavor &&
           x->items.size() == y->items.size();
  }
  return isa<StringObject>(left) && areEqual(interpreter, left, right);
}

/// Python's `is`. In a kernel, a number or string is the same as its equal.
static bool areIdentical(Interpreter &interpreter, Object *left,
                         Object *right) {
  if (left == right || left->kind != right->kind || getInstance(left) ||
      getInstance(right))
    return left == right;
  if (isa<TypeObject>(left))
    return areEqual(interpreter, left, right);
  if (!mayBeShared(interpreter, left, right))
    return false;
  if (!interpreter.getFrame().isHost())
    return !isa<Sequence>(left);
  // CPython has one object for each of its small integers.
  constexpr int64_t kLeastCached = -5;
  constexpr int64_t kGreatestCached = 256;
  std::optional<int64_t> value = asInt64(left);
  if (!value || *value < kLeastCached || *value > kGreatestCached)
    interpreter.raise("TypeError",
                      "whether equal values are one object depends on the "
                      "Python that runs; compare them with '=='");
  return true;
}

static Object *applyToNumbers(Interpreter &interpreter, Operator op,
                              const Number &left, const Number &right) {
  int64_t work = left.getInt().getNumWords() * right.getInt().getNumWords();
  if (op == Operator::Power)
    work += right.getInt().getActiveBits();
  if (!interpreter.spend(work - 1))
    return nullptr;
  llvm::Expected<Number> result = compute(op, left, right);
  if (result)
    return interpreter.makeNumber(*result);
  std::string message = llvm::toString(result.takeError());
  if (message == "division by zero")
    return interpreter.raiseExact("ZeroDivisionError", "{0}", message);
  return interpreter.raiseText("ArithmeticError", message);
}

static Object *concatenate(Interpreter &interpreter, Object *left,
                           Object *right) {
  if (auto *string = dyn_cast<StringObject>(left))
    return interpreter.makeString(string->value +
                                  llvm::cast<StringObject>(right)->value);
  auto *sequence = llvm::cast<Sequence>(left);
  Objects items = sequence->items;
  llvm::append_range(items, llvm::cast<Sequence>(right)->items);
  return interpreter.makeSequence(items, sequence->flavor);
}

/// `items * count`. Null, with no exception, if the operands are not such.
static Object *repeat(Interpreter &interpreter, Object *items, Object *count) {
  std::optional<int64_t> times = asInt64(count);
  auto *sequence = dyn_cast<Sequence>(items);
  if (!times || (sequence ? sequence->isSet() : !isa<StringObject>(items)))
    return nullptr;
  Objects once = iterate(interpreter, items);
  Objects repeated;
  for (int64_t i = 0; i < *times && interpreter.spend(std::ssize(once) + 1);
       ++i)
    llvm::append_range(repeated, once);
  if (interpreter.hasFailed())
    return nullptr;
  if (sequence)
    return interpreter.makeSequence(repeated, sequence->flavor);
  std::string text;
  for (Object *character : repeated)
    text += llvm::cast<StringObject>(character)->value;
  return interpreter.makeString(text);
}

/// Null, with no exception, if `op` has no built-in meaning for the operands.
static Object *applyToCollections(Interpreter &interpreter, Operator op,
                                  Object *left, Object *right) {
  if (op == Operator::Multiply)
    return isa<NumberObject>(left) ? repeat(interpreter, right, left)
                                   : repeat(interpreter, left, right);
  if (left->kind != right->kind || !isa<Sequence, StringObject>(left))
    return nullptr;
  if (auto *sequence = dyn_cast<Sequence>(left))
    if (sequence->isSet() ||
        !areOfOneKind(interpreter, *sequence, *llvm::cast<Sequence>(right)))
      return nullptr;
  if (op == Operator::Add)
    return concatenate(interpreter, left, right);
  auto *string = dyn_cast<StringObject>(left);
  if (!string || !isComparison(op))
    return nullptr;
  int order = string->value.compare(llvm::cast<StringObject>(right)->value);
  return applyToNumbers(interpreter, op, Number::ofInt(order),
                        Number::ofInt(0));
}

/// Whether CPython has no meaning for `op` on these either.
static bool isCertainlyInvalid(Operator op, Object *left, Object *right) {
  auto isScalar = llvm::IsaPred<NoneObject, NumberObject, StringObject>;
  return isScalar(left) && isScalar(right) && op != Operator::Multiply &&
         op != Operator::BitOr;
}

Object *applyInPlace(Interpreter &interpreter, Operator op, Object *left,
                     Object *right) {
  if (isa<Sequence, Dict, Instance>(left))
    if (Object *result = tryMethod(
            interpreter, left, "__i" + getInfo(op).method.ltrim('_'), right))
      return result;
  return interpreter.hasFailed() ? nullptr
                                 : applyOperator(interpreter, op, left, right);
}

static Object *applyToUnwrapped(Interpreter &interpreter, Operator op,
                                Object *left, Object *right) {
  auto answer = [&](bool isTrue, Operator affirming) {
    return interpreter.hasFailed()
               ? nullptr
               : interpreter.getBool(isTrue == (op == affirming));
  };
  // Evaluating the right operand may have lost the left one.
  if (!requireKnown(interpreter, left))
    return nullptr;
  if (op == Operator::Is || op == Operator::IsNot)
    return answer(areIdentical(interpreter, left, right), Operator::Is);
  if (op == Operator::In || op == Operator::NotIn)
    return answer(containsItem(interpreter, right, left), Operator::In);
  if (Object *result = applyToDerivedValues(interpreter, op, left, right);
      result || interpreter.hasFailed())
    return result;
  if (isa<NumberObject>(left) && isa<NumberObject>(right))
    return applyToNumbers(interpreter, op,
                          llvm::cast<NumberObject>(left)->value,
                          llvm::cast<NumberObject>(right)->value);
  std::optional<Operand> x = asOperand(left);
  std::optional<Operand> y = asOperand(right);
  if (x && y)
    return interpreter.makeTensor(
        applyBinary(interpreter.getBuilder(), op, *x, *y));
  if (op == Operator::Equal || op == Operator::NotEqual) {
    if (!comparesByMethod(left, right))
      return answer(areEqual(interpreter, left, right), Operator::Equal);
    Object *result = applySpecialMethod(interpreter, op, left, right);
    return result ? result : answer(left == right, Operator::Equal);
  }
  if (Object *result = applyToCollections(interpreter, op, left, right))
    return result;
  if (Object *result = applySpecialMethod(interpreter, op, left, right))
    return result;
  std::string message =
      llvm::formatv("'{0}' does not apply to {1} and {2}", getSpelling(op),
                    describe(interpreter, left), describe(interpreter, right));
  return interpreter.raiseText("TypeError", message,
                               isCertainlyInvalid(op, left, right));
}

static Object *applyToUnwrapped(Interpreter &interpreter, Operator op,
                                Object *operand) {
  if (auto *tensor = dyn_cast<TensorObject>(operand))
    return interpreter.makeTensor(
        applyUnary(interpreter.getBuilder(), op, tensor->value));
  if (op == Operator::Not) {
    bool isTrue = isTruthy(interpreter, operand);
    return interpreter.hasFailed() ? nullptr : interpreter.getBool(!isTrue);
  }
  StringRef method = getInfo(op).method;
  if (isDerivedValue(operand) &&
      findSpecialMethod(interpreter, operand, method))
    return callSpecialMethod(interpreter, operand, method);
  auto *number = dyn_cast<NumberObject>(operand);
  if (number && op != Operator::Invert)
    return applyToNumbers(interpreter, Operator::Multiply, number->value,
                          Number::ofInt(op == Operator::Negate ? -1 : 1));
  if (number && !number->value.isFloat())
    return interpreter.makeNumber(Number::ofInt(~number->value.getInt()));
  if (Object *result = callSpecialMethod(interpreter, operand, method))
    return result;
  return interpreter.raise("TypeError", "'{0}' does not apply to {1}",
                           getSpelling(op), describe(interpreter, operand));
}

Object *applyOperator(Interpreter &interpreter, Operator op, Object *left,
                      Object *right) {
  if (!requireKnown(interpreter, left))
    return nullptr;
  // A dict or a set has to see that its key is wrapped.
  if (op == Operator::In || op == Operator::NotIn)
    return applyToUnwrapped(interpreter, op, left, right);
  Object *result =
      applyToUnwrapped(interpreter, op, unwrapConstant(interpreter, left),
                       unwrapConstant(interpreter, right));
  Object *wrapper = mayBeWrapped(interpreter, left) ? left : right;
  if (!result || !mayBeWrapped(interpreter, wrapper))
    return result;
  bool isHost = interpreter.getFrame().isHost();
  if (op == Operator::Is || op == Operator::IsNot) {
    bool areSame = result == interpreter.getBool(op == Operator::Is);
    return isHost && areSame && !requireUnwrapped(interpreter, wrapper, "'is'")
               ? nullptr
               : result;
  }
  // It lacks some reflected operators, which only a handler could tell.
  if (isHost && wrapper != left && interpreter.getHostState().handlers > 0 &&
      !isComparison(op) &&
      !requireUnwrapped(interpreter, wrapper, "what an operator raises"))
    return nullptr;
  return wrapConstant(interpreter, result);
}

Object *applyOperator(Interpreter &interpreter, Operator op, Object *operand) {
  Object *result = applyToUnwrapped(interpreter, op, operand);
  return op != Operator::Not && mayBeWrapped(interpreter, operand)
             ? wrapConstant(interpreter, result)
             : result;
}

} // namespace tilewright::frontend
