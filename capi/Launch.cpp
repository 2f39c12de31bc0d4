#include "capi/Allocation.h"
#include "capi/Turn.h"
#include "core/support/Cancellation.h"
#include "core/support/Error.h"
#include "core/support/FloatBits.h"
#include "core/support/Promises.h"

using namespace llvm;

Expected<const tilewright::LoadedKernel &>
TilewrightKernel::getLoaded(tilewright::MemoryKind memory) const {
  auto &loaded =
      memory == tilewright::MemoryKind::Host ? forHostMemory : forDeviceMemory;
  tilewright::LoadedKernel *kernel = loaded;
  if (kernel)
    return *kernel;
  auto fresh = target->getDevice().load(getExecutable(), memory);
  if (!fresh)
    return fresh.takeError();
  // Another thread may have been quicker.
  if (loaded.compare_exchange_strong(kernel, fresh->get()))
    kernel = fresh->release();
  return *kernel;
}

namespace tilewright::capi {

static thread_local std::string lastDevice;
/// What the thread's current launch has to warn of, one warning to a line.
static thread_local std::string warnings;

static void addWarning(Error warning) {
  std::unique_ptr<TilewrightError> wrapped(wrapError(std::move(warning)));
  warnings += wrapped->message + "\n";
}

std::string LaunchRequest::getArgumentName(size_t index) const {
  if (const char *name = launch.arguments[index].name)
    return name;
  const std::string &declared = kernel.parameters[index].name;
  return declared.empty() ? "argument " + std::to_string(index + 1) : declared;
}

static uint64_t getSlot(const TilewrightArgument &argument, ArgumentType type) {
  if (type.isPointer)
    return std::bit_cast<uintptr_t>(argument.pointer);
  if (const fltSemantics *semantics = getFloatSemantics(type.element))
    return encodeFloatBits(argument.real, *semantics);
  if (type.element == ScalarType::I1)
    return argument.integer != 0 ? 1 : 0;
  return argument.integer &
         maskTrailingOnes<uint64_t>(getBitWidth(type.element));
}

static Expected<Launch> readLaunch(const LaunchRequest &request) {
  const TilewrightKernel &kernel = request.kernel;
  const TilewrightLaunch &given = request.launch;
  if (given.argumentCount != kernel.parameters.size())
    return makeError("'{0}' takes {1} arguments, but {2} were given",
                     kernel.name, kernel.parameters.size(),
                     given.argumentCount);
  Launch launch{.grid = std::to_array(given.grid),
                .stream = request.options.stream,
                .isCooperative = request.options.isCooperative,
                .leavesAssertionsToDriver =
                    request.options.leavesAssertionsToDriver};
  if (std::ranges::max(launch.grid) > INT32_MAX)
    return makeError("a grid has at most {0} programs along an axis",
                     INT32_MAX);
  if (launch.stream && !request.options.usesDeviceMemory)
    return makeError("a launch on a stream needs device memory");
  if (request.options.isCancelled)
    launch.isCancelled = isLaunchCancelled;

  launch.slots.reserve(given.argumentCount);
  for (auto [index, parameter] : enumerate(kernel.parameters)) {
    const TilewrightArgument &argument = given.arguments[index];
    launch.slots.push_back(getSlot(argument, parameter.type));
    if (Error error =
            checkPromises(parameter, launch.slots.back(), argument.memoryBytes))
      return makeError("'{0}' {1}", request.getArgumentName(index),
                       toString(std::move(error)));
  }
  return launch;
}

static Expected<RunOptions> readRunOptions(const LaunchRequest &request) {
  const OptionTable &table = request.kernel.runOptions;
  RunOptions options{.warnOfBrokenRule =
                         request.options.warn ? addWarning : nullptr,
                     .wantsModel = false};
  // Two options have fields of their own, which other targets ignore.
  for (auto [name, number] : {std::pair("threads", request.launch.threads),
                              std::pair("vlen", request.launch.vlen)})
    if (number != 0 && table.find(name))
      if (Error error = table.set(options.values, name, {int64_t{number}}))
        return error;
  for (const char *const *text = request.options.options; text && *text;
       ++text) {
    auto [name, value] = StringRef(*text).split('=');
    Expected<const OptionInfo &> option = table.lookup(name);
    if (Error error = option
                          ? options.values.assign(*option, option->read(value))
                          : option.takeError())
      return error;
  }
  return options;
}

/// Whether a launch asks for a check that only a launch on copies can make.
static bool needsChecks(const LaunchRequest &request) {
  return request.launch.isChecked ||
         any_of(seq(request.launch.argumentCount), [&](size_t index) {
           return request.isReadOnly(index) &&
                  tilewrightMayWrite(&request.kernel, index);
         });
}

/// A launch in place need not name its allocations, so it has the first byte of
/// each argument. It has its pool too, as a wait for that cannot be cancelled.
static Error takeTurnInPlace(Turn &turn, const TilewrightKernel &kernel,
                             const Launch &launch, const RunOptions &options) {
  if (const OptionInfo *threads = kernel.runOptions.find("threads"))
    turn.setPool(options.values.lookup(*threads).getWholeNumber());
  for (auto [parameter, slot] : zip(kernel.parameters, launch.slots))
    if (parameter.type.isPointer && slot != 0)
      turn.add({slot, SaturatingAdd<uint64_t>(slot, 1)});
  return turn.take();
}

static Expected<RunReport> launchOnHostMemory(const LaunchRequest &request,
                                              Launch launch,
                                              const RunOptions &options) {
  auto loaded = request.kernel.getLoaded(MemoryKind::Host);
  if (!loaded)
    return loaded.takeError();
  RunReport report;
  auto run = [&](const Launch &ready) {
    return loaded->launch(ready, options).moveInto(report);
  };
  if (Error error =
          runOnHostMemory(request, std::move(launch), loaded->checksInPlace(),
                          run, Results::Keep))
    return error;
  return report;
}

static Expected<RunReport> dispatch(const LaunchRequest &request, Launch launch,
                                    const RunOptions &options) {
  bool isInPlace = tilewrightRunsInPlace(&request.kernel);
  if (isInPlace ? needsChecks(request) : !request.options.usesDeviceMemory)
    return launchOnHostMemory(request, std::move(launch), options);
  if (needsChecks(request))
    return makeError("a launch on device memory cannot check accesses, nor "
                     "keep the kernel from writing to a read-only argument");

  // On a GPU, streams put launches in order.
  std::optional<Turn> turn;
  if (isInPlace)
    if (Error error =
            takeTurnInPlace(turn.emplace(), request.kernel, launch, options))
      return error;
  auto loaded = request.kernel.getLoaded(MemoryKind::Device);
  if (!loaded)
    return loaded.takeError();
  return loaded->launch(launch, options);
}

static Expected<RunReport> estimateCost(const LaunchRequest &request,
                                        Launch launch, RunOptions options,
                                        TilewrightCost &estimate) {
  // Enough to show programs that differ in their work.
  constexpr uint32_t kProgramsInEstimate = 4;
  const TilewrightKernel &kernel = request.kernel;
  unsigned megahertz = kernel.target->getProperties().clockMegahertz;
  if (megahertz == 0)
    return makeError("{0} has no model of a launch's cost",
                     kernel.target->getName());
  if (request.options.usesDeviceMemory)
    return makeError("an estimate needs host memory");
  auto loaded = kernel.getLoaded(MemoryKind::Host);
  if (!loaded)
    return loaded.takeError();

  launch.sampleSize = kProgramsInEstimate;
  launch.print = [](std::string_view) {};
  options.wantsModel = true;
  double programs = countPrograms(launch.grid);
  Profile profile;
  auto run = [&](const Launch &ready) {
    return kernel.target->getDevice()
        .profile(kernel.getExecutable(), ready, options)
        .moveInto(profile);
  };
  if (Error error =
          runOnHostMemory(request, std::move(launch), loaded->checksInPlace(),
                          run, Results::Discard))
    return error;
  if (!profile.cost && programs > 0)
    return makeError("the kernel's programs are too long for the model");

  LaunchCost cost = profile.cost.value_or(LaunchCost());
  // A timed cost is in microseconds already.
  double perMicrosecond = cost.provenance == Provenance::Timed
                              ? 1
                              : cost.clockMegahertz.value_or(megahertz);
  estimate = {.microseconds = cost.estimate(programs) / perMicrosecond,
              .instructions = cost.instructionsPerProgram * programs};
  return RunReport{profile.device};
}

using LaunchAction =
    function_ref<Expected<RunReport>(Launch, const RunOptions &)>;

static Error checkAndRun(const LaunchRequest &request, LaunchAction action,
                         std::string &printed) {
  Expected<Launch> launch = readLaunch(request);
  if (!launch)
    return launch.takeError();
  launch->print = [&](std::string_view lines) { printed += lines; };
  Expected<RunOptions> options = readRunOptions(request);
  if (!options)
    return options.takeError();

  std::function<bool()> wantsToCancel;
  if (const TilewrightLaunchOptions &given = request.options; given.isCancelled)
    wantsToCancel = [&] { return given.isCancelled(given.cancelContext); };
  CancellationScope scope(std::move(wantsToCancel));
  Expected<RunReport> report = action(std::move(*launch), *options);
  if (scope.wasCancelled()) {
    // The device's own error names a place in the kernel that is not at fault.
    consumeError(report.takeError());
    return makeCancellationError();
  }
  if (report)
    lastDevice = std::move(report->device);
  return report.takeError();
}

/// The caller's functions run last, when the launch holds nothing.
static TilewrightError *runAndReport(const LaunchRequest &request,
                                     LaunchAction action) {
  std::string printed;
  Error error = checkAndRun(request, action, printed);
  const TilewrightLaunch &launch = request.launch;
  if (std::string text = std::exchange(warnings, {}); !text.empty())
    request.options.warn(request.options.warnContext,
                         {text.data(), text.size()});
  if (launch.print && !printed.empty())
    launch.print(launch.printContext, {printed.data(), printed.size()});
  return wrapError(std::move(error));
}

} // namespace tilewright::capi

using namespace tilewright;
using namespace tilewright::capi;

TilewrightError *tilewrightLaunchWith(const TilewrightKernel *kernel,
                                      const TilewrightLaunch *launch,
                                      const TilewrightLaunchOptions *options) {
  LaunchRequest request{*kernel, *launch, *options};
  return runAndReport(request, [&](Launch read, const RunOptions &how) {
    return dispatch(request, std::move(read), how);
  });
}

TilewrightError *tilewrightEstimate(const TilewrightKernel *kernel,
                                    const TilewrightLaunch *launch,
                                    const TilewrightLaunchOptions *options,
                                    TilewrightCost *cost) {
  LaunchRequest request{*kernel, *launch, *options};
  return runAndReport(request, [&](Launch read, const RunOptions &how) {
    return estimateCost(request, std::move(read), how, *cost);
  });
}

TilewrightError *tilewrightLaunch(const TilewrightKernel *kernel,
                                  const TilewrightLaunch *launch) {
  TilewrightLaunchOptions defaults = {};
  return tilewrightLaunchWith(kernel, launch, &defaults);
}

const char *tilewrightGetLastDevice() { return lastDevice.c_str(); }
