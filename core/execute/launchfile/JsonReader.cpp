#include "core/execute/launchfile/JsonReader.h"

#include "core/support/Error.h"
#include "core/support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace tilewright {

/// LLVM's parser recurses once for each level.
constexpr size_t kMaxJsonDepth = 64;

/// The next string, word or single character.
static StringRef takeToken(StringRef text) {
  if (text.front() == '"') {
    size_t end = 1;
    while (end < text.size() && text[end] != '"')
      end += text[end] == '\\' ? 2 : 1;
    return text.take_front(end + 1);
  }
  StringRef word = text.take_while(
      [](char c) { return isAlnum(c) || c == '-' || c == '+' || c == '.'; });
  return word.empty() ? text.take_front() : word;
}

/// LLVM rejects Python's names for special values, and cannot tell -1.0 from
/// -1.
static bool needsFloatSpelling(StringRef token) {
  return token == "NaN" || token == "Infinity" || token == "-Infinity" ||
         (token.starts_with("-") && token.find_first_of(".eE") != token.npos);
}

/// Explains text that is usual in Python or JavaScript, but that JSON lacks.
/// `rest` follows `token`. Empty if there is nothing to explain.
static std::string explainForeignSyntax(StringRef token, StringRef rest) {
  char next = rest.ltrim().empty() ? ' ' : rest.ltrim().front();
  if (token == "#" || (token == "/" && (next == '/' || next == '*')))
    return "JSON has no comments; remove this one";
  if (token == "," && (next == ']' || next == '}'))
    return formatv("JSON allows no trailing comma; remove the one before '{0}'",
                   next);
  if (token == "'" || (token == "\xE2" && (rest.starts_with("\x80\x9C") ||
                                           rest.starts_with("\x80\x9D"))))
    return R"(JSON needs plain double quotes (") around a string)";
  if (token == "`" && next == '`')
    return "this is a Markdown fence, not JSON; remove the line";
  if (next == ':' && isAlpha(token.front()))
    return "JSON needs double quotes around a key";
  StringRef spelling = StringSwitch<StringRef>(token)
                           .Case("True", "true")
                           .Case("False", "false")
                           .Case("None", "null")
                           .Case("nan", "NaN")
                           .Case("inf", "Infinity")
                           .Case("-inf", "-Infinity")
                           .Default("");
  if (spelling.empty())
    return "";
  return formatv("JSON writes {0} as {1}", token, spelling);
}

/// Checks a string, and if it is a key, that it is not among `keys`.
static std::string explainBadString(StringRef token, StringRef rest,
                                    StringSet<> &keys) {
  if (!json::isUTF8(token))
    return "this text is not UTF-8; save the file as UTF-8";
  std::optional<json::Value> value = expectedToOptional(json::parse(token));
  if (!value && token.contains('\\'))
    return R"(a backslash starts an escape in JSON; in a path, write / or \\)";
  if (value && rest.ltrim().starts_with(":") &&
      !keys.insert(*value->getAsString()).second)
    return formatv("the key {0} is repeated in this object; remove one of them",
                   token);
  return "";
}

static SourcePosition findPosition(StringRef text, size_t offset,
                                   StringRef path) {
  StringRef before = text.take_front(offset);
  size_t lineStart = before.rfind('\n') + 1;
  return {path.str(), static_cast<unsigned>(before.count('\n') + 1),
          static_cast<unsigned>(offset - lineStart + 1)};
}

/// Gives text that LLVM's parser reads as Python's would. Reports the mistakes
/// that LLVM's would accept or not explain.
static Expected<std::string> makeStrictJson(StringRef text, StringRef path) {
  if (text.trim().empty())
    return makeErrorAt({path.str()}, "this is not valid JSON: it is empty");
  std::string result;
  // The keys so far, for the top level and for each open bracket.
  std::vector<StringSet<>> keys(1);
  for (size_t offset = 0; offset < text.size();) {
    StringRef token = takeToken(text.drop_front(offset));
    StringRef rest = text.drop_front(offset + token.size());
    std::string mistake;
    if (token.front() == '"')
      mistake = explainBadString(token, rest, keys.back());
    else if (!isSpace(token.front()))
      mistake = explainForeignSyntax(token, rest);
    if (token == "[" || token == "{")
      keys.emplace_back();
    if ((token == "]" || token == "}") && keys.size() > 1)
      keys.pop_back();
    if (keys.size() > kMaxJsonDepth + 1)
      mistake = formatv("JSON is nested more than {0} deep", kMaxJsonDepth);
    if (!mistake.empty())
      return makeErrorAt(findPosition(text, offset, path), "{0}", mistake);

    if (needsFloatSpelling(token))
      result += R"({"float":")" + token.str() + R"("})";
    else
      result += token;
    offset += token.size();
  }
  return result;
}

/// Turns LLVM's "[line:column, byte=N]: text" into a positioned error.
static Error locateSyntaxError(Error error, StringRef path) {
  std::string message = toString(std::move(error));
  auto [place, text] = StringRef(message).split("]: ");
  SourcePosition position{path.str()};
  if (place.consume_front("[") && !place.consumeInteger(10, position.line) &&
      place.consume_front(":"))
    (void)place.consumeInteger(10, position.column);
  position.column = std::max(position.column, 1U);
  return makeErrorAt(position, "this is not valid JSON: {0}", text);
}

Expected<json::Value> parseJson(StringRef text, StringRef path) {
  Expected<std::string> strict = makeStrictJson(text, path);
  if (!strict)
    return strict.takeError();
  Expected<json::Value> value = json::parse(*strict);
  if (!value)
    return locateSyntaxError(value.takeError(), path);
  return value;
}

Expected<json::Value> readJsonFile(StringRef path) {
  Expected<std::unique_ptr<MemoryBuffer>> text = readTextFile(path);
  return text ? parseJson((*text)->getBuffer(), path) : text.takeError();
}

static Constant readNumber(const json::Value &number) {
  // Only a number written without a point or an exponent reads as unsigned.
  if (std::optional<uint64_t> whole = number.getAsUINT64())
    return *whole > INT64_MAX ? Constant{*whole}
                              : Constant{static_cast<int64_t>(*whole)};
  if (int64_t whole = number.getAsInteger().value_or(0); whole < 0)
    return {whole};
  return {number.getAsNumber().value_or(0)};
}

static Expected<Constant> readTaggedConstant(const json::Object &object) {
  if (object.size() == 1) {
    if (std::optional<StringRef> name = object.getString("dtype"))
      return Constant{Constant::Dtype{name->str()}};
    double real = 0;
    StringRef text = object.getString("float").value_or("");
    if (!text.empty() && to_float(text, real))
      return Constant{real};
  }
  return makeError("{0}", R"(an object must be like {"dtype": "fp16"} or )"
                          R"({"float": "-inf"})");
}

Expected<Constant> readConstant(const json::Value &value) {
  if (std::optional<bool> flag = value.getAsBoolean())
    return Constant{*flag};
  if (value.kind() == json::Value::Number)
    return readNumber(value);
  if (std::optional<StringRef> text = value.getAsString())
    return Constant{text->str()};
  if (const json::Object *object = value.getAsObject())
    return readTaggedConstant(*object);
  const json::Array *array = value.getAsArray();
  if (!array)
    return Constant{};

  Constant::Tuple items;
  for (const json::Value &element : *array)
    if (Error error = readConstant(element).moveInto(items.emplace_back()))
      return error;
  return Constant{std::move(items)};
}

} // namespace tilewright
