#include "core/frontend/eval/Describe.h"

#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Module.h"
#include "core/frontend/eval/Unknown.h"
#include "core/frontend/eval/Wrapper.h"
#include "core/support/Spelling.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tilewright::frontend {

namespace {

class ValuePrinter {
public:
  ValuePrinter(Interpreter &interpreter, bool isMessage)
      : interpreter(interpreter), isMessage(isMessage) {}

  std::string print(Object *object, bool isQuoted) {
    Interpreter::Descent descent(interpreter);
    if (!descent || (isMessage ? object->lostBy != nullptr
                               : !requireKnown(interpreter, object)))
      return "...";
    if (!isMessage && !requireUnwrapped(interpreter, object, "the text"))
      return "...";
    if (getInstance(object) && (!isMessage || isa<Instance>(object)))
      return printInstance(object, isQuoted);
    return llvm::TypeSwitch<Object *, std::string>(object)
        .Case([](NoneObject *) { return "None"; })
        .Case([](NumberObject *number) { return number->value.str(); })
        .Case([&](StringObject *string) {
          interpreter.spendOnText(string->value.size());
          return isQuoted ? quote(string->value) : string->value;
        })
        .Case([&](Sequence *items) { return printSequence(*items); })
        .Case([&](Dict *dict) {
          return "{" + join(Objects(dict->keys), Objects(dict->values)) + "}";
        })
        .Case([](TensorObject *tensor) {
          return llvm::formatv("{0}", tensor->value).str();
        })
        .Case([&](TypeObject *type) {
          std::string text = llvm::formatv(
              "{0}{1}", type->dtype,
              type->shape.empty() ? "" : formatShape(type->shape));
          return isQuoted ? approximate(text) : text;
        })
        .Case([&](Function *function) {
          return approximate(function->getName());
        })
        .Case([&](Class *type) { return approximate(type->name); })
        .Case([&](Module *module) { return approximate(module->name); })
        .Case([&](Slice *) { return approximate("<slice>"); })
        .Case([&](Iterator *) { return approximate("<iterator>"); })
        .Default([&](Object *) { return approximate("<method>"); });
  }

private:
  /// Text that is not CPython's, which will do for a kernel to print.
  std::string approximate(StringRef text) {
    if (!isMessage && !interpreter.getFrame().isInKernel)
      interpreter.raise("TypeError",
                        "how Python prints {0} is not known at compile time",
                        text);
    return text.str();
  }

  std::string quote(StringRef text) {
    char mark = text.contains('\'') && !text.contains('"') ? '"' : '\'';
    std::string quoted(1, mark);
    for (char c : text) {
      size_t escape = StringRef("\t\n\r").find(c);
      if (c == mark || c == '\\')
        quoted += {'\\', c};
      else if (escape != StringRef::npos)
        quoted += {'\\', "tnr"[escape]};
      else if (llvm::isASCII(c) && !llvm::isPrint(c))
        quoted += "\\x" + llvm::utohexstr(c, /*LowerCase=*/true, /*Width=*/2);
      else
        quoted += c;
    }
    quoted += mark;
    // Which other characters are escaped depends on the version of Unicode.
    return llvm::isASCII(text) ? quoted : approximate(quoted);
  }

  std::string join(ArrayRef<Object *> items, ArrayRef<Object *> values = {}) {
    std::string text;
    for (auto [index, item] : llvm::enumerate(items)) {
      text += (index == 0 ? "" : ", ") + print(item, /*isQuoted=*/true);
      if (!values.empty())
        text += ": " + print(values[index], /*isQuoted=*/true);
      if (interpreter.hasFailed())
        break;
    }
    return text;
  }

  std::string printSequence(Sequence &sequence) {
    std::string items = join(Objects(sequence.items));
    if (sequence.flavor == Sequence::Flavor::Tuple)
      return "(" + items + (sequence.items.size() == 1 ? ",)" : ")");
    if (sequence.flavor == Sequence::Flavor::List)
      return "[" + items + "]";
    std::string text = items.empty() ? "" : "{" + items + "}";
    if (sequence.flavor == Sequence::Flavor::FrozenSet)
      text = "frozenset(" + text + ")";
    if (sequence.items.size() > 1)
      return approximate(text);
    return text.empty() ? "set()" : text;
  }

  std::string printInstance(Object *object, bool isQuoted) {
    std::string plain =
        "<" + getInstance(object)->type->name.str() + " object>";
    if (isMessage)
      return plain;
    Object *text =
        isQuoted ? nullptr : callSpecialMethod(interpreter, object, "__str__");
    if (!text)
      text = callSpecialMethod(interpreter, object, "__repr__");
    if (!text && isQuoted && interpreter.getFrame().isInKernel)
      return printInstance(object, /*isQuoted=*/false);
    auto *string = dyn_cast_if_present<StringObject>(text);
    return string ? string->value : approximate(plain);
  }

  Interpreter &interpreter;
  bool isMessage;
};

} // namespace

std::string toText(Interpreter &interpreter, Object *object) {
  return ValuePrinter(interpreter, /*isMessage=*/false).print(object, false);
}

std::string toRepr(Interpreter &interpreter, Object *object) {
  return ValuePrinter(interpreter, /*isMessage=*/false).print(object, true);
}

std::string toMessage(Interpreter &interpreter, Object *object, bool isQuoted) {
  return ValuePrinter(interpreter, /*isMessage=*/true).print(object, isQuoted);
}

std::string describe(Interpreter &interpreter, Object *object) {
  constexpr size_t kLongest = 60;
  std::string text = toMessage(interpreter, object, /*isQuoted=*/true);
  if (text.size() > kLongest)
    text = text.substr(0, kLongest) + "...";
  switch (object->kind) {
  case ObjectKind::String:
    return "the string " + text;
  case ObjectKind::Tensor:
    return "a run-time " + text;
  case ObjectKind::Type:
    return "the type " + text;
  case ObjectKind::Function:
    return "the function '" + text + "'";
  case ObjectKind::Class:
    return "the class '" + text + "'";
  case ObjectKind::Module:
    return "the module '" + text + "'";
  case ObjectKind::Instance:
    return "an instance of '" + llvm::cast<Instance>(object)->type->name.str() +
           "'";
  default:
    return text;
  }
}

/// Whether the names have the same words, as `max_row` and `row_max` do.
static bool haveSameWords(StringRef left, StringRef right) {
  auto getWords = [](StringRef name) {
    auto words = llvm::to_vector(llvm::split(name, '_'));
    llvm::sort(words);
    return words;
  };
  return left.size() == right.size() && getWords(left) == getWords(right);
}

std::string suggest(StringRef name, ArrayRef<StringRef> candidates) {
  // Any short name is close to any other, and a long one is slow to compare.
  constexpr size_t kShortest = 3;
  constexpr size_t kLongest = 100;
  if (name.size() < kShortest || name.size() > kLongest)
    return "";
  auto visible = llvm::filter_to_vector(candidates, [&](StringRef candidate) {
    return candidate != name &&
           (!candidate.starts_with("_") || name.starts_with("_"));
  });
  auto *reordered = llvm::find_if(visible, [&](StringRef candidate) {
    return haveSameWords(name, candidate);
  });
  StringRef best =
      reordered != visible.end() ? *reordered : findClosestName(name, visible);
  return best.empty() ? "" : "; did you mean '" + best.str() + "'?";
}

} // namespace tilewright::frontend
