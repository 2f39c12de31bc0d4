#include "core/execute/launchfile/CommandLineValues.h"

#include "core/execute/launchfile/JsonReader.h"
#include "core/support/Error.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tilewright {

/// Bounds the recursion. A value with more is taken as a string.
constexpr size_t kMaxTuples = 1024;

/// Reads a divisibility such as "16", or a pointer range such as "r32".
static Error readPromise(StringRef promise, Parameter &parameter) {
  bool isRange = promise.consume_front("r");
  std::optional<uint32_t> &field =
      isRange ? parameter.pointerRange : parameter.divisibility;
  if (field)
    return makeError("it has two promises of one kind");
  if (isRange && !parameter.type.isPointer)
    return makeError("only a pointer can have a range");
  if (isRange && promise != "32")
    return makeError("the only pointer range is r32");
  if (promise.getAsInteger(10, field.emplace()) || *field == 0 ||
      *field > kMaxDivisibility)
    return makeError("a promise is r32, or a divisibility from 1 to {0}",
                     kMaxDivisibility);
  return Error::success();
}

Expected<std::vector<Parameter>> parseSignature(StringRef text) {
  std::vector<Parameter> parameters;
  SmallVector<StringRef> items;
  text.trim().split(items, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  for (StringRef item : items) {
    SmallVector<StringRef> parts;
    item.split(parts, ':');
    Parameter &parameter = parameters.emplace_back();
    if (Error error =
            ArgumentType::parse(parts.front().trim()).moveInto(parameter.type))
      return error;
    for (StringRef promise : drop_begin(parts))
      if (Error error = readPromise(promise.trim(), parameter))
        return makeError("in the signature's '{0}': {1}", item.trim(),
                         toString(std::move(error)));
  }
  return parameters;
}

std::vector<StringRef> splitList(StringRef text) {
  std::vector<StringRef> items;
  size_t start = 0;
  int depth = 0;
  for (auto [at, c] : enumerate(text)) {
    depth += (c == '(' || c == '[' ? 1 : 0) - (c == ')' || c == ']' ? 1 : 0);
    if (c == ',' && depth == 0) {
      items.push_back(text.slice(start, at));
      start = at + 1;
    }
  }
  if (!text.substr(start).trim().empty())
    items.push_back(text.substr(start));
  return items;
}

static Constant parseTuple(StringRef inside) {
  Constant::Tuple items;
  for (StringRef item : splitList(inside))
    items.push_back(parseConstant(item));
  // As in Python, it takes a comma to make a tuple of one.
  if (items.size() == 1 && !inside.rtrim().ends_with(","))
    return items.front();
  return {std::move(items)};
}

/// As in Python, digits may be grouped with underscores, and a leading zero
/// does not mean octal.
static std::optional<int64_t> parseInteger(StringRef text) {
  text.consume_front("+");
  if (text.starts_with("_") || text.ends_with("_"))
    return std::nullopt;
  std::string digits = join(split(text, '_'), "");
  int64_t whole = 0;
  if (StringRef(digits).getAsInteger(10, whole) &&
      StringRef(digits).getAsInteger(0, whole))
    return std::nullopt;
  return whole;
}

static bool isBetween(StringRef text, char open, char close) {
  return text.size() >= 2 && text.front() == open && text.back() == close;
}

static std::optional<Constant> parseJsonConstant(StringRef text) {
  std::optional<json::Value> value = expectedToOptional(parseJson(text, ""));
  return value ? expectedToOptional(readConstant(*value)) : std::nullopt;
}

Constant parseConstant(StringRef text) {
  text = text.trim();
  if (text == "None")
    return {};
  if (text == "True" || text == "False")
    return {text == "True"};
  if (text.consume_front("tl."))
    return {Constant::Dtype{text.str()}};
  if (isBetween(text, '\'', '\''))
    return {text.drop_front().drop_back().str()};
  if (isBetween(text, '(', ')') && text.count('(') <= kMaxTuples)
    return parseTuple(text.drop_front().drop_back());
  if (std::optional<int64_t> whole = parseInteger(text))
    return {*whole};
  if (std::optional<Constant> constant = parseJsonConstant(text))
    return *constant;
  if (double real = 0; !text.empty() && to_float(text, real))
    return {real};
  return {text.str()};
}

} // namespace tilewright
