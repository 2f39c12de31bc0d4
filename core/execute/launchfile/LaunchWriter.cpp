#include "core/execute/launchfile/LaunchWriter.h"

#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Files.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"

#include <cmath>
#include <filesystem>

using namespace llvm;

namespace tilewright {
namespace {

class LaunchWriter {
public:
  LaunchWriter(const LaunchFile &launch, StringRef path, raw_ostream &os)
      : launch(launch), folder(std::filesystem::path(path.str()).parent_path()),
        json(os, /*IndentSize=*/2) {}

  /// Fails for text that JSON cannot hold.
  Error write();

private:
  void writeArgument(const LaunchArgument &argument);
  void writeFill(Fill fill, ScalarType type);
  void writeConstants(StringRef key, const Constants &constants);
  void writeConstant(const Constant &constant);
  void writeReal(double real);
  void writeField(StringRef key, const Constant &constant);
  void writePath(StringRef key, const std::string &path);
  std::string checkText(const std::string &text);

  const LaunchFile &launch;
  std::filesystem::path folder;
  json::OStream json;
  std::string badText;
};

} // namespace

Error LaunchWriter::write() {
  json.object([&] {
    writePath("source", launch.source);
    json.attribute("kernel", launch.kernel);
    json.attributeArray("grid", [&] {
      for (const Constant &count : launch.grid)
        writeConstant(count);
    });
    writeConstants("options", launch.options);
    writeConstants("constants", launch.constants);
    json.attributeArray("args", [&] {
      for (const LaunchArgument &argument : launch.arguments)
        json.object([&] { writeArgument(argument); });
    });
  });
  if (badText.empty())
    return Error::success();
  return makeError("a launch file cannot hold '{0}', which is not UTF-8",
                   badText);
}

std::string LaunchWriter::checkText(const std::string &text) {
  if (json::isUTF8(text))
    return text;
  badText = json::fixUTF8(text);
  return badText;
}

void LaunchWriter::writeArgument(const LaunchArgument &argument) {
  const Parameter &parameter = argument.parameter;
  json.attribute("name", parameter.name);
  json.attribute("type", parameter.type.str());
  if (parameter.divisibility)
    json.attribute("divisibility", *parameter.divisibility);
  if (parameter.pointerRange)
    json.attribute("pointer_range", *parameter.pointerRange);

  ScalarType type = parameter.type.element;
  std::visit(makeVisitor(
                 [&](const ScalarValue &scalar) {
                   writeField("value", toConstant(scalar.bits, type));
                 },
                 [&](const StoredData &data) {
                   writePath("data", data.path);
                   if (data.offset != 0)
                     json.attribute("offset", data.offset);
                 },
                 [&](const GeneratedData &data) {
                   json.attribute("shape", data.shape);
                   writeFill(data.fill, type);
                 },
                 [&](const Alias &alias) {
                   json.attribute(
                       "same_as",
                       launch.arguments[alias.argument].parameter.name);
                   json.attribute("offset", alias.offset);
                 }),
             argument.content);

  if (const std::optional<Expectation> &expectation = argument.expectation) {
    writePath("expect", expectation->path);
    json.attribute("rtol", expectation->relativeTolerance);
    json.attribute("atol", expectation->absoluteTolerance);
  }
  if (argument.isScratch)
    json.attribute("scratch", true);
}

void LaunchWriter::writeFill(Fill fill, ScalarType type) {
  if (fill)
    writeField("fill", toConstant(*fill, type));
  else
    json.attribute("fill", isFloat(type) ? "normal" : "random");
}

void LaunchWriter::writeConstants(StringRef key, const Constants &constants) {
  json.attributeObject(key, [&] {
    for (const auto &[name, value] : constants)
      writeField(checkText(name), value);
  });
}

void LaunchWriter::writeConstant(const Constant &constant) {
  std::visit(
      makeVisitor([&](Constant::None) { json.value(nullptr); },
                  [&](double real) { writeReal(real); },
                  [&](const Constant::Dtype &dtype) {
                    json.value(json::Object{{"dtype", checkText(dtype.name)}});
                  },
                  [&](const std::string &text) { json.value(checkText(text)); },
                  [&](const Constant::Tuple &items) {
                    json.array([&] {
                      for (const Constant &item : items)
                        writeConstant(item);
                    });
                  },
                  [&](const auto &plain) { json.value(plain); }),
      constant.value);
}

void LaunchWriter::writeReal(double real) {
  std::string text;
  raw_string_ostream(text) << format("%.17g", real);
  if (!std::isfinite(real))
    return json.value(json::Object{{"float", text}});
  // Without a point, 1.0 would read back as an integer.
  bool looksWhole = text.find_first_of(".e") == std::string::npos;
  json.rawValue(looksWhole ? text + ".0" : text);
}

void LaunchWriter::writeField(StringRef key, const Constant &constant) {
  json.attributeBegin(key);
  writeConstant(constant);
  json.attributeEnd();
}

void LaunchWriter::writePath(StringRef key, const std::string &path) {
  std::error_code error;
  std::filesystem::path relative =
      std::filesystem::proximate(path, folder.empty() ? "." : folder, error);
  json.attribute(key, checkText(error ? path : relative.string()));
}

Error writeLaunchFile(const LaunchFile &launch, StringRef path) {
  std::string text;
  raw_string_ostream stream(text);
  if (Error error = LaunchWriter(launch, path, stream).write())
    return error;
  return writeFile(path, [&](raw_ostream &os) { os << text << '\n'; });
}

} // namespace tilewright
