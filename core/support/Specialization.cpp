#include "core/support/Specialization.h"

#include "core/support/Error.h"
#include "core/support/Spelling.h"
#include "dialects/tt/IR/Types.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

#include <cmath>

using namespace llvm;

namespace tilewright {

std::optional<int64_t> Constant::getWholeNumber() const {
  if (const auto *integer = std::get_if<int64_t>(&value))
    return *integer;
  const auto *real = std::get_if<double>(&value);
  if (real && std::abs(*real) < 0x1p63 && std::trunc(*real) == *real)
    return static_cast<int64_t>(*real);
  return std::nullopt;
}

/// With as many digits as tell it from every other double.
static std::string formatReal(double number) {
  constexpr int kUsualDigits = 6;
  constexpr int kEnoughDigits = 17;
  for (int digits = kUsualDigits;; ++digits) {
    std::string text;
    raw_string_ostream(text) << format("%.*g", digits, number);
    if (digits == kEnoughDigits || std::strtod(text.c_str(), nullptr) == number)
      return text;
  }
}

std::string Constant::str() const {
  using Text = std::string;
  return std::visit(
      makeVisitor([](None) -> Text { return "None"; },
                  [](bool flag) -> Text { return flag ? "True" : "False"; },
                  [](int64_t number) { return std::to_string(number); },
                  [](uint64_t number) { return std::to_string(number); },
                  [](double number) { return formatReal(number); },
                  [](const Text &text) { return "'" + text + "'"; },
                  [](const Dtype &dtype) { return dtype.name; },
                  [](const Tuple &items) {
                    auto texts = map_range(items, std::mem_fn(&Constant::str));
                    return "(" + join(texts, ", ") + ")";
                  }),
      value);
}

Expected<ArgumentType> ArgumentType::parse(StringRef spelling) {
  bool isPointer = spelling.consume_front("*");
  if (std::optional<ScalarType> element = findScalarType(spelling))
    return ArgumentType{*element, isPointer};
  SmallVector<StringRef> names;
  for (const ScalarTypeInfo &info : getScalarTypes())
    names.push_back(info.name);
  return makeError("unknown type '{0}'{1}", spelling,
                   suggestName(spelling, names));
}

std::string ArgumentType::str() const {
  return (isPointer ? "*" : "") + std::string(getName(element));
}

mlir::Type ArgumentType::toIR(mlir::MLIRContext &context) const {
  mlir::Type type = getIRType(element, &context);
  return isPointer ? tt::PointerType::get(type) : type;
}

} // namespace tilewright
