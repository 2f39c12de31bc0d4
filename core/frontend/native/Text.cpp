// Python's numbers and strings, and the conversions between them.

#include "core/frontend/eval/Describe.h"
#include "core/frontend/native/Native.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Regex.h"

#include <array>
#include <cmath>

namespace tilewright::frontend {
namespace {

/// `isInvalid` says that CPython cannot convert `value` either.
Object *refuseConversion(Interpreter &interpreter, Object *value,
                         bool isInvalid = false) {
  if (isa<TensorObject>(value))
    return interpreter.getBuilder().fail(
        "takes only constants; convert a tensor with .to()");
  std::string message = interpreter.describeOperation() + " cannot convert " +
                        describe(interpreter, value);
  return interpreter.raiseText("ValueError", message, isInvalid);
}

/// Python knows more digits and spaces than these.
bool isPlainText(StringRef text) {
  return llvm::all_of(text.trim(), llvm::isPrint);
}

Object *toInt(Interpreter &interpreter, Object *value, int64_t base) {
  std::optional<Number> result;
  if (auto *number = dyn_cast<NumberObject>(value))
    result = number->value.truncate();
  if (auto *text = dyn_cast<StringObject>(value);
      text && base >= 0 && base <= 36 && base != 1) {
    StringRef form = base == 10 ? "^[-+]?[0-9]+(_[0-9]+)*$"
                                : "^[-+]?[0-9a-zA-Z]+(_[0-9a-zA-Z]+)*$";
    if (!llvm::Regex(form).match(StringRef(text->value).trim()))
      return refuseConversion(interpreter, value, isPlainText(text->value));
    result = Number::parseInt(text->value, base);
  }
  return result ? interpreter.makeNumber(*result)
                : refuseConversion(interpreter, value);
}

Object *toFloat(Interpreter &interpreter, Object *value) {
  std::optional<Number> result;
  if (auto *number = dyn_cast<NumberObject>(value);
      number &&
      (number->value.isFloat() || std::isfinite(number->value.toDouble())))
    result = Number::ofFloat(number->value.toDouble());
  if (auto *text = dyn_cast<StringObject>(value)) {
    std::string digits = "[0-9]+(_[0-9]+)*";
    std::string form = llvm::formatv(
        "^[-+]?(inf|infinity|nan|({0}(\\.({0})?)?|\\.{0})(e[-+]?{0})?)$",
        digits);
    if (!llvm::Regex(form).match(StringRef(text->value).trim().lower()))
      return refuseConversion(interpreter, value, isPlainText(text->value));
    result = Number::parseFloat(text->value);
  }
  return result ? interpreter.makeNumber(*result)
                : refuseConversion(interpreter, value);
}

/// `x` as C's `%.*f` or `%.*e` prints it, which is correctly rounded.
Object *printFloat(Interpreter &interpreter, const Number &x, int64_t precision,
                   bool isScientific) {
  if (precision < 0 || !interpreter.spend(precision))
    return interpreter.raise("ValueError", "the precision is negative");
  std::string text;
  llvm::raw_string_ostream(text)
      << llvm::format(isScientific ? "%.*e" : "%.*f",
                      static_cast<int>(precision), x.toDouble());
  return interpreter.makeString(text);
}

Object *changeCase(Interpreter &interpreter, StringRef text, bool upper) {
  if (!llvm::isASCII(text))
    return interpreter.getBuilder().fail("takes only ASCII at compile time");
  return interpreter.makeString(upper ? text.upper() : text.lower());
}

bool isAscii(Interpreter &, StringRef text) { return llvm::isASCII(text); }

/// The number of characters before the first `part` of `text`, or -1.
Object *findText(Interpreter &interpreter, StringRef text, StringRef part) {
  interpreter.spendOnText(text.size());
  size_t start = text.find(part);
  if (start == StringRef::npos)
    return interpreter.makeInt(-1);
  return interpreter.makeInt(countCharacters(text.take_front(start)));
}

Object *joinText(Interpreter &interpreter, StringRef separator,
                 const llvm::SmallVector<StringRef> &parts) {
  size_t length = 0;
  for (StringRef part : parts)
    length += part.size() + separator.size();
  return interpreter.spendOnText(length)
             ? interpreter.makeString(llvm::join(parts, separator))
             : nullptr;
}

Object *toCodePoint(Interpreter &interpreter, StringRef character) {
  const auto *next = character.bytes_begin();
  llvm::UTF32 code = 0;
  if (character.empty() ||
      llvm::convertUTF8Sequence(&next, character.bytes_end(), &code,
                                llvm::strictConversion) != llvm::conversionOK ||
      next != character.bytes_end())
    return interpreter.getBuilder().fail("needs one character");
  return interpreter.makeInt(code);
}

Object *toCharacter(Interpreter &interpreter, int64_t code) {
  std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> encoded{};
  char *end = encoded.data();
  if (!llvm::isUInt<32>(code) || !llvm::ConvertCodePointToUTF8(code, end))
    return interpreter.getBuilder().fail("needs a code point, but got {0}",
                                         code);
  return interpreter.makeString(std::string(encoded.data(), end));
}

/// None if `name` is no function of one real number.
Object *applyRealFunction(Interpreter &interpreter, StringRef name,
                          const Number &x) {
  using RealFunction = double (*)(double);
  RealFunction function = llvm::StringSwitch<RealFunction>(name)
                              .Case("sqrt", std::sqrt)
                              .Case("exp", std::exp)
                              .Case("exp2", std::exp2)
                              .Case("expm1", std::expm1)
                              .Case("log", std::log)
                              .Case("log2", std::log2)
                              .Case("log10", std::log10)
                              .Case("log1p", std::log1p)
                              .Case("sin", std::sin)
                              .Case("cos", std::cos)
                              .Case("tan", std::tan)
                              .Case("asin", std::asin)
                              .Case("acos", std::acos)
                              .Case("atan", std::atan)
                              .Case("sinh", std::sinh)
                              .Case("cosh", std::cosh)
                              .Case("tanh", std::tanh)
                              .Case("erf", std::erf)
                              .Case("erfc", std::erfc)
                              .Default(nullptr);
  if (!function)
    return interpreter.getNone();
  return interpreter.makeNumber(Number::ofFloat(function(x.toDouble())));
}

} // namespace

void addTextNatives(NativeTable &natives) {
  natives["to_int(value, base)"] = adapt<toInt>;
  natives["to_float(value)"] = adapt<toFloat>;
  natives["to_string(value)"] = adapt<toText>;
  natives["to_repr(value)"] = adapt<toRepr>;
  natives["print_float(x, precision, is_scientific)"] = adapt<printFloat>;
  natives["change_case(text, upper)"] = adapt<changeCase>;
  natives["is_ascii(text)"] = adapt<isAscii>;
  natives["find_text(text, part)"] = adapt<findText>;
  natives["join_text(separator, parts)"] = adapt<joinText>;
  natives["code_point(character)"] = adapt<toCodePoint>;
  natives["character(code)"] = adapt<toCharacter>;
  natives["real_function(name, x)"] = adapt<applyRealFunction>;
}

} // namespace tilewright::frontend
