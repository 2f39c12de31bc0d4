#include "core/execute/launchfile/LaunchFile.h"

#include "core/execute/launchfile/GridExpression.h"
#include "core/execute/launchfile/JsonReader.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Spelling.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace tilewright {
namespace {

constexpr size_t kMaxArguments = 4096;

/// Reads the fields of one JSON object. It keeps the first mistake and returns
/// harmless values from then on, so that callers need not check each step.
class FieldReader {
public:
  /// `subject` starts each message: "argument 'x': ".
  FieldReader(const json::Object &object, std::string subject,
              std::string &firstMistake)
      : object(object), subject(std::move(subject)),
        firstMistake(firstMistake) {}

  void fail(const Twine &message) {
    if (firstMistake.empty())
      firstMistake = (subject + message).str();
  }

  template <typename T>
  T take(Expected<T> result) {
    if (result)
      return std::move(*result);
    fail(toString(result.takeError()));
    return {};
  }

  bool has(StringRef key) const { return object.get(key) != nullptr; }

  void allowOnly(ArrayRef<StringRef> keys) {
    for (const auto &field : object)
      if (!is_contained(keys, StringRef(field.first)))
        fail("unexpected key '" + field.first.str() + "'" +
             suggestName(field.first, keys));
  }

  Constant getConstant(StringRef key) {
    if (const json::Value *value = object.get(key))
      return take(readConstant(*value));
    fail("'" + key + "' is missing");
    return {};
  }

  std::string getString(StringRef key) {
    Constant constant = getConstant(key);
    const auto *text = std::get_if<std::string>(&constant.value);
    if (text && !text->empty())
      return *text;
    fail("'" + key + "' must be a name, but is " + constant.str());
    return {};
  }

  std::string getPath(StringRef key) {
    std::string path = getString(key);
    // "data\new.npy" is valid JSON, but holds a line break.
    if (any_of(path, [](unsigned char c) { return c < ' '; }))
      fail("'" + key +
           "' has a control character; a backslash starts an "
           "escape in JSON, so in a path, write / or \\\\");
    return path;
  }

  int64_t getInteger(StringRef key, int64_t min, int64_t max) {
    return checkInteger(key, getConstant(key), min, max);
  }

  /// A single value counts as a list of one.
  Constant::Tuple getList(StringRef key) {
    Constant constant = getConstant(key);
    const auto *items = std::get_if<Constant::Tuple>(&constant.value);
    return items ? *items : Constant::Tuple{constant};
  }

  std::vector<int64_t> getShape(StringRef key) {
    std::vector<int64_t> shape;
    for (const Constant &size : getList(key))
      shape.push_back(checkInteger(key, size, 0, INT64_MAX));
    return shape;
  }

  double getTolerance(StringRef key) {
    if (!has(key))
      return 0;
    double tolerance = object.getNumber(key).value_or(-1);
    if (tolerance < 0)
      fail("'" + key + "' must be a number that is not negative");
    return tolerance;
  }

  bool getFlag(StringRef key) {
    if (has(key) && !object.getBoolean(key))
      fail("'" + key + "' must be true or false");
    return object.getBoolean(key).value_or(false);
  }

  Constants getConstants(StringRef key) {
    Constants constants;
    if (const json::Object *fields = object.getObject(key)) {
      for (const auto &field : *fields)
        constants[field.first.str()] = take(readConstant(field.second));
    } else if (has(key)) {
      fail("'" + key + "' must be an object");
    }
    return constants;
  }

  int64_t checkInteger(StringRef key, const Constant &constant, int64_t min,
                       int64_t max) {
    std::optional<int64_t> number = constant.getWholeNumber();
    if (number && *number >= min && *number <= max)
      return *number;
    fail(formatv("'{0}' needs whole numbers from {1} to {2}, but has {3}", key,
                 min, max, constant.str()));
    return min;
  }

private:
  const json::Object &object;
  std::string subject;
  std::string &firstMistake;
};

} // namespace

static std::string resolvePath(const LaunchFile &launch, StringRef path) {
  if (sys::path::is_absolute(path))
    return path.str();
  SmallString<128> resolved = sys::path::parent_path(launch.path);
  // A launch file that was written on Windows has backslashes.
  sys::path::append(
      resolved, sys::path::convert_to_slash(path, sys::path::Style::windows));
  return std::string(resolved);
}

static std::optional<unsigned> findArgument(const LaunchFile &launch,
                                            StringRef name) {
  for (auto [index, argument] : enumerate(launch.arguments))
    if (argument.parameter.name == name)
      return index;
  return std::nullopt;
}

static Parameter readParameter(FieldReader &fields) {
  Parameter parameter;
  parameter.name = fields.getString("name");
  parameter.type = fields.take(ArgumentType::parse(fields.getString("type")));
  if (fields.has("divisibility"))
    parameter.divisibility =
        fields.getInteger("divisibility", 1, kMaxDivisibility);
  if (fields.has("pointer_range"))
    parameter.pointerRange = fields.getInteger("pointer_range", 32, 64);
  return parameter;
}

static Fill readFill(FieldReader &fields, ScalarType type) {
  Constant fill = fields.getConstant("fill");
  const auto *word = std::get_if<std::string>(&fill.value);
  if (!word)
    return fields.take(encodeElement(fill, type));
  StringRef expected = isFloat(type) ? "normal" : "random";
  if (*word != expected)
    fields.fail("'fill' for " + Twine(getName(type)) +
                " must be a number or '" + expected + "', but is " +
                fill.str());
  return std::nullopt;
}

static int64_t readOffset(FieldReader &fields) {
  constexpr auto kMaxOffset = static_cast<int64_t>(kMaxBufferBytes);
  return fields.has("offset")
             ? fields.getInteger("offset", -kMaxOffset, kMaxOffset)
             : 0;
}

static Alias readAlias(FieldReader &fields, const LaunchFile &launch) {
  std::string name = fields.getString("same_as");
  std::optional<unsigned> owner = findArgument(launch, name);
  if (!owner || !launch.arguments[*owner].parameter.type.isPointer)
    fields.fail("'same_as' must name an earlier pointer, but is '" + name +
                "'");
  return {owner.value_or(0), readOffset(fields)};
}

static LaunchArgument readArgument(FieldReader &fields,
                                   const LaunchFile &launch) {
  LaunchArgument argument{readParameter(fields)};
  if (findArgument(launch, argument.parameter.name))
    fields.fail("an earlier argument has this name");

  ScalarType type = argument.parameter.type.element;
  SmallVector<StringRef> keys = {"name", "type", "divisibility"};
  if (!argument.parameter.type.isPointer) {
    keys.push_back("value");
    fields.allowOnly(keys);
    argument.content = ScalarValue{
        fields.take(encodeElement(fields.getConstant("value"), type))};
    return argument;
  }

  keys.append({"pointer_range", "expect", "rtol", "atol", "data", "shape",
               "fill", "same_as", "offset", "scratch"});
  fields.allowOnly(keys);
  bool isAlias =
      fields.has("same_as") || (fields.has("offset") && !fields.has("data"));
  int sources = static_cast<int>(fields.has("data")) +
                static_cast<int>(fields.has("shape") || fields.has("fill")) +
                static_cast<int>(isAlias);
  if (sources != 1)
    fields.fail("a pointer needs exactly one of 'data', 'shape' with 'fill', "
                "and 'same_as'");
  else if (fields.has("data"))
    argument.content = StoredData{resolvePath(launch, fields.getPath("data")),
                                  readOffset(fields)};
  else if (fields.has("shape") || fields.has("fill"))
    argument.content =
        GeneratedData{fields.getShape("shape"), readFill(fields, type)};
  else
    argument.content = readAlias(fields, launch);

  if (fields.has("expect"))
    argument.expectation = {resolvePath(launch, fields.getPath("expect")),
                            fields.getTolerance("rtol"),
                            fields.getTolerance("atol")};
  argument.isScratch = fields.getFlag("scratch");
  if (argument.isScratch && (fields.has("expect") || fields.has("same_as")))
    fields.fail("'scratch' goes with neither 'expect' nor 'same_as'");
  return argument;
}

static void readLaunch(const json::Object &root, LaunchFile &launch,
                       std::string &firstMistake) {
  FieldReader fields(root, "", firstMistake);
  fields.allowOnly(
      {"source", "kernel", "grid", "options", "constants", "args"});
  launch.source = resolvePath(launch, fields.getPath("source"));
  launch.kernel = fields.getString("kernel");
  launch.options = fields.getConstants("options");
  launch.constants = fields.getConstants("constants");

  launch.grid = fields.getList("grid");
  if (launch.grid.empty() || launch.grid.size() > 3)
    return fields.fail("'grid' must have one to three program counts");
  for (Constant &count : launch.grid)
    if (!std::holds_alternative<std::string>(count.value))
      count.value = fields.checkInteger("grid", count, 0, INT32_MAX);

  const json::Array *arguments = root.getArray("args");
  if (!arguments)
    return fields.fail("'args' must be a list");
  if (arguments->size() > kMaxArguments)
    return fields.fail(formatv("'args' has {0} entries, but the limit is {1}",
                               arguments->size(), kMaxArguments));
  for (auto [index, value] : enumerate(*arguments)) {
    const json::Object *object = value.getAsObject();
    if (!object)
      return fields.fail("each entry of 'args' must be an object");
    std::optional<StringRef> name = object->getString("name");
    std::string subject = name ? formatv("argument '{0}': ", *name).str()
                               : formatv("argument {0}: ", index + 1).str();
    FieldReader argumentFields(*object, subject, firstMistake);
    launch.arguments.push_back(readArgument(argumentFields, launch));
  }
}

Expected<LaunchFile> readLaunchFile(StringRef path) {
  Expected<json::Value> root = readJsonFile(path);
  if (!root)
    return root.takeError();
  const json::Object *object = root->getAsObject();
  if (!object)
    return makeErrorAt({path.str()}, "a launch file must be a JSON object");

  LaunchFile launch{path.str()};
  std::string firstMistake;
  readLaunch(*object, launch, firstMistake);
  if (!firstMistake.empty())
    return makeErrorAt({path.str()}, "{0}", firstMistake);
  return launch;
}

std::vector<Parameter> LaunchFile::getParameters() const {
  std::vector<Parameter> parameters;
  parameters.reserve(arguments.size());
  for (const LaunchArgument &argument : arguments)
    parameters.push_back(argument.parameter);
  return parameters;
}

std::vector<std::string> LaunchFile::getInputFiles() const {
  std::vector<std::string> files = {path, source};
  for (const LaunchArgument &argument : arguments) {
    if (const auto *stored = std::get_if<StoredData>(&argument.content))
      files.push_back(stored->path);
    if (argument.expectation)
      files.push_back(argument.expectation->path);
  }
  return files;
}

Constants LaunchFile::getScalarValues() const {
  Constants values;
  for (const auto &[parameter, content, expectation, isScratch] : arguments)
    if (const auto *scalar = std::get_if<ScalarValue>(&content))
      values[parameter.name] = toConstant(scalar->bits, parameter.type.element);
  return values;
}

Expected<Grid> LaunchFile::evaluateGrid(const Constants &compiled) const {
  Constants names = compiled;
  names.insert(constants.begin(), constants.end());
  names.merge(getScalarValues());

  Grid counts = {1, 1, 1};
  for (auto [count, written] : zip(counts, grid)) {
    const auto *expression = std::get_if<std::string>(&written.value);
    Expected<int64_t> value = expression
                                  ? evaluateGridExpression(*expression, names)
                                  : std::get<int64_t>(written.value);
    if (!value)
      return makeErrorAt({path}, "in the grid's {0}: {1}", written.str(),
                         toString(value.takeError()));
    if (*value < 0 || *value > INT32_MAX)
      return makeErrorAt({path},
                         "the grid's {0} is {1}, which is not from 0 to {2}",
                         written.str(), *value, INT32_MAX);
    count = *value;
  }
  return counts;
}

} // namespace tilewright
