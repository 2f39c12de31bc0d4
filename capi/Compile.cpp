#include "capi/Kernel.h"
#include "capi/WrittenArguments.h"
#include "core/compile/driver/Compiler.h"
#include "core/compile/driver/IRInput.h"
#include "core/execute/launchfile/CommandLineValues.h"
#include "core/support/Error.h"
#include "core/support/ShortageError.h"

#include "mlir/IR/Diagnostics.h"

using namespace llvm;

namespace tilewright::capi {
namespace {

std::vector<std::string> readList(const char *const *list) {
  std::vector<std::string> items;
  for (; list && *list; ++list)
    items.emplace_back(*list);
  return items;
}

Error readOptions(const TilewrightSource &source, TilewrightKernel &kernel,
                  CompileRequest &request) {
  OptionTable own = kernel.target->getOptions();
  OptionTable known =
      getRegistry().getAllOptions(kernel.target).select(OptionPhase::Compile);
  request.kernelOptions = known.selectKernelOptions();
  for (const std::string &setting : readList(source.options)) {
    auto [name, text] = StringRef(setting).split('=');
    Expected<const OptionInfo &> option = known.lookup(name);
    if (!option)
      return option.takeError();
    if (!own.find(name))
      kernel.diagnostics +=
          "warning: " + describeUnusedOption(name, kernel.target) + "\n";
    if (request.kernelOptions.find(name))
      request.optionOverrides[name.str()] = option->read(text);
    else if (Error error =
                 request.baseOptions.assign(*option, option->read(text)))
      return error;
  }
  return Error::success();
}

Error readSettings(const TilewrightSource &source, CompileRequest &request) {
  for (const std::string &constant : readList(source.constants)) {
    auto [name, value] = StringRef(constant).split('=');
    if (value.empty())
      return makeError("a constant is NAME=VALUE, not '{0}'", constant);
    request.specialization.constants[name.str()] = parseConstant(value);
  }
  request.includeDirs = readList(source.includeDirs);
  request.specialization.kernel = StringRef(source.kernel);
  request.hasSignature = source.signature != nullptr;
  if (!source.signature)
    return Error::success();
  return parseSignature(source.signature)
      .moveInto(request.specialization.parameters);
}

void appendDiagnostic(std::string &text, const mlir::Diagnostic &diagnostic) {
  constexpr std::array kSeverities = {"note", "warning", "error", "remark"};
  SourcePosition at = getSourcePosition(diagnostic.getLocation());
  if (!at.file.empty())
    text += formatv("{0}:{1}:{2}: ", at.file, at.line, at.column);
  text += formatv("{0}: {1}\n",
                  kSeverities.at(static_cast<size_t>(diagnostic.getSeverity())),
                  diagnostic.str());
  for (const mlir::Diagnostic &note : diagnostic.getNotes())
    appendDiagnostic(text, note);
}

std::string toBytes(const Artifact &artifact, bool withLocations) {
  std::string bytes;
  raw_string_ostream os(bytes);
  printArtifact(artifact, os, withLocations);
  return bytes;
}

std::string formatSignature(ArrayRef<Parameter> parameters) {
  auto format = [](const Parameter &parameter) {
    std::string type = parameter.type.str();
    if (parameter.divisibility)
      type += ":" + std::to_string(*parameter.divisibility);
    return parameter.pointerRange == 32U ? type + ":r32" : type;
  };
  return join(map_range(parameters, format), ",");
}

Error compileInto(TilewrightKernel &kernel, const TilewrightSource &source) {
  StringRef content(source.text.data, source.text.size);
  content.consume_front("\xEF\xBB\xBF");
  // The parsers need a NUL after the text.
  std::unique_ptr<MemoryBuffer> text = MemoryBuffer::getMemBufferCopy(
      content, source.fileName ? source.fileName : "kernel.ttir");
  CompileRequest request{*text};
  if (Error error = readSettings(source, request))
    return error;
  if (Error error = readOptions(source, kernel, request))
    return error;
  request.afterStage = [&](const Stage &stage, const Compilation &done) {
    if (source.keepsStages)
      kernel.stageOutputs[stage.name] =
          toBytes(done.artifact, /*withLocations=*/false);
    if (stage.name == "ttir")
      kernel.written =
          findWrittenArguments(getKernel(*std::get<MLIRModule>(done.artifact)));
    return Error::success();
  };

  kernel.context = createContext(*kernel.target);
  std::optional<Shortage> shortage;
  mlir::ScopedDiagnosticHandler collector(
      kernel.context.get(), [&](mlir::Diagnostic &diagnostic) {
        appendDiagnostic(kernel.diagnostics, diagnostic);
        if (!shortage)
          shortage = findShortage(diagnostic);
      });
  FailureOr<CompiledKernel> compiled =
      compile(*kernel.context, *kernel.target, request);
  if (failed(compiled)) {
    StringRef text = StringRef(kernel.diagnostics).rtrim();
    return shortage ? makeShortageError(*shortage, "{0}", text)
                    : createStringError(text);
  }
  kernel.name = compiled->name;
  kernel.parameters = compiled->parameters;
  kernel.executable = std::move(compiled->artifact);
  kernel.binary = toBytes(kernel.executable, /*withLocations=*/true);
  return Error::success();
}

Error loadInto(TilewrightKernel &kernel, const char *name,
               const char *signature, TilewrightBytes binary) {
  // A target with no stages of its own runs the IR, so its binary is that text.
  if (kernel.target->getStages().empty())
    return compileInto(
        kernel, {.text = binary, .kernel = name, .signature = signature});
  kernel.name = StringRef(name);
  kernel.binary.assign(binary.data, binary.size);
  kernel.executable = Binary{kernel.binary};
  return parseSignature(signature).moveInto(kernel.parameters);
}

Error makeKernel(const char *targetName, TilewrightKernel **result,
                 function_ref<Error(TilewrightKernel &)> fill) {
  *result = nullptr;
  Expected<const Target &> target = getRegistry().lookup(targetName);
  if (!target)
    return target.takeError();
  auto kernel = std::make_unique<TilewrightKernel>();
  kernel->target = &*target;
  if (Error error = fill(*kernel))
    return error;

  kernel->signature = formatSignature(kernel->parameters);
  if (!std::holds_alternative<MLIRModule>(kernel->executable))
    kernel->context.reset();
  kernel->runOptions = target->getOptions().select(OptionPhase::Run);
  // Other devices load at the first launch: the machine may only be compiling.
  if (tilewrightRunsInPlace(kernel.get()))
    if (Error error = kernel->getLoaded(MemoryKind::Device).takeError())
      return error;
  *result = kernel.release();
  return Error::success();
}

} // namespace
} // namespace tilewright::capi

using namespace tilewright::capi;

TilewrightError *tilewrightCompile(const TilewrightSource *source,
                                   TilewrightKernel **kernel) {
  return wrapError(
      makeKernel(source->target, kernel, [&](TilewrightKernel &made) {
        return compileInto(made, *source);
      }));
}

TilewrightError *tilewrightLoad(const char *target, const char *name,
                                const char *signature, TilewrightBytes binary,
                                TilewrightKernel **kernel) {
  return wrapError(makeKernel(target, kernel, [&](TilewrightKernel &made) {
    return loadInto(made, name, signature, binary);
  }));
}
