#include "tools/tilewright/Inputs.h"

#include "core/support/Error.h"
#include "core/support/Files.h"
#include "core/support/InputFiles.h"

using namespace llvm;

namespace tilewright {

bool isLaunchFile(StringRef path) {
  return path.ends_with_insensitive(".json");
}

bool isBundle(StringRef path) { return path.ends_with_insensitive(".bundle"); }

static bool isInGrid(const LaunchFile &launch, StringRef name) {
  return any_of(launch.grid, [&](const Constant &count) {
    const auto *expression = std::get_if<std::string>(&count.value);
    return expression && StringRef(*expression).contains(name);
  });
}

Error checkConstantsApply(const Flags &flags, const LaunchFile *launch) {
  StringRef source = launch ? launch->source : flags.input;
  if (source.ends_with_insensitive(".py"))
    return Error::success();
  auto names = to_vector_of<StringRef>(make_first_range(flags.constants));
  auto addUnlessOption = [&](StringRef name) {
    if (!flags.kernelOptions.find(name))
      names.push_back(name);
  };
  for (const Constants &variant : flags.variants)
    for_each(make_first_range(variant), addUnlessOption);
  for (const TuningAxis &axis : flags.axes)
    addUnlessOption(axis.name);
  for (StringRef name : names)
    if (!launch || !isInGrid(*launch, name))
      return makeError("cannot set '{0}': {1} is IR, whose constants are "
                       "already fixed; use the kernel's Python source",
                       name, source);
  return Error::success();
}

Expected<LaunchFile> readCheckedLaunch(const Flags &flags) {
  Expected<LaunchFile> launch = readLaunchFile(flags.input);
  if (!launch)
    return launch;
  OptionValues checked;
  for (const auto &[name, value] : launch->options)
    if (Error error = flags.kernelOptions.set(checked, name, value))
      return makeErrorAt({launch->path}, "{0}", toString(std::move(error)));
  if (Error error = checkConstantsApply(flags, &*launch))
    return error;
  // Whether or not this command reads them.
  for_each(launch->getInputFiles(), noteInputFile);
  return launch;
}

Expected<LaunchInput> readLaunchInput(const Flags &flags) {
  LaunchInput input;
  if (Error error = readCheckedLaunch(flags).moveInto(input.launch))
    return error;
  if (Error error = readTextFile(input.launch.source).moveInto(input.source))
    return error;
  return input;
}

Expected<std::string> readBinaryFile(StringRef path) {
  constexpr uint64_t kMaxBinaryBytes = uint64_t{256} << 20;
  Expected<std::unique_ptr<MemoryBuffer>> file =
      readFile(path, kMaxBinaryBytes);
  if (!file)
    return file.takeError();
  return (*file)->getBuffer().str();
}

CompileRequest makeRequest(const Flags &flags, const LaunchFile *launch,
                           MemoryBufferRef source) {
  CompileRequest request{source};
  if (launch) {
    request.specialization = launch->getSpecialization();
    request.scalarValues = launch->getScalarValues();
    request.optionOverrides = launch->options;
  }
  if (!flags.kernel.empty())
    request.specialization.kernel = flags.kernel;
  if (flags.signature)
    request.specialization.parameters = *flags.signature;
  request.hasSignature = launch || flags.signature;
  for (const auto &[name, value] : flags.constants)
    request.specialization.constants[name] = value;
  request.kernelOptions = flags.kernelOptions;
  request.apply(flags.optionOverrides);
  request.includeDirs = flags.includeDirs;
  request.baseOptions = flags.baseOptions;
  request.wantsRemarks = flags.showRemarks;
  request.lastStage = flags.emit;
  request.cache = flags.cache ? &*flags.cache : nullptr;
  return request;
}

} // namespace tilewright
