#include "tools/tilewright/Inputs.h"

#include "core/support/Files.h"
#include "core/support/InputFiles.h"
#include "tools/tilewright/Messages.h"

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

/// IR has its constants built in, so a flag that sets one can only change the
/// grid. Fails for one that would change nothing.
static void checkConstantsApply(const Flags &flags, StringRef source,
                                const std::optional<LaunchFile> &launch) {
  auto names = to_vector_of<StringRef>(
      make_first_range(flags.request.specialization.constants));
  auto addUnlessOption = [&](StringRef name) {
    if (!flags.request.kernelOptions.find(name))
      names.push_back(name);
  };
  for (const Constants &variant : flags.variants)
    for_each(make_first_range(variant), addUnlessOption);
  for (const TuningAxis &axis : flags.axes)
    addUnlessOption(axis.name);
  for (StringRef name : names)
    if (!launch || !isInGrid(*launch, name))
      fail(makeError("cannot set '{0}': {1} is IR, whose constants are "
                     "already fixed; use the kernel's Python source",
                     name, source));
}

/// What the request already states wins over the launch.
static void addLaunch(CompileRequest &request, const LaunchFile &launch) {
  OptionValues checked;
  for (const auto &[name, value] : launch.options)
    if (Error error = request.kernelOptions.set(checked, name, value))
      fail(makeErrorAt({launch.path}, "{0}", toString(std::move(error))));
  request.optionOverrides.insert(launch.options.begin(), launch.options.end());
  request.scalarValues = launch.getScalarValues();

  Specialization &stated = request.specialization;
  stated.constants.insert(launch.constants.begin(), launch.constants.end());
  if (stated.kernel.empty())
    stated.kernel = launch.kernel;
  if (!request.hasSignature)
    stated.parameters = launch.getParameters();
  request.hasSignature = true;
}

CommandInput readInput(const Flags &flags) {
  CommandInput input{.request = flags.request};
  input.request.cache = flags.cache ? &*flags.cache : nullptr;
  if (isLaunchFile(flags.input)) {
    input.launch = orExit(readLaunchFile(flags.input));
    addLaunch(input.request, *input.launch);
    // Whether or not this command reads them.
    for_each(input.launch->getInputFiles(), noteInputFile);
  }
  StringRef source = input.launch ? input.launch->source : flags.input;
  if (!source.ends_with_insensitive(".py"))
    checkConstantsApply(flags, source, input.launch);

  // Running someone else's binary takes no source.
  if (flags.command != Command::Run || flags.binaryFile.empty()) {
    input.source = orExit(readTextFile(source));
    input.request.source = *input.source;
  }
  return input;
}

std::string readBinaryFile(StringRef path) {
  constexpr uint64_t kMaxBinaryBytes = uint64_t{256} << 20;
  return orExit(readFile(path, kMaxBinaryBytes))->getBuffer().str();
}

} // namespace tilewright
