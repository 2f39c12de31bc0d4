#include "backends/amdgpu/Emulator/Emulator.h"

#include "backends/amdgpu/Emulator/Report.h"
#include "backends/amdgpu/Emulator/Rules/WaitStates.h"
#include "backends/amdgpu/Emulator/Timing.h"
#include "core/support/Error.h"

#include "llvm/ADT/ScopeExit.h"

namespace tilewright::amdgpu {
namespace emulator {
namespace {

/// A launch is endless once this many instructions have run without any program
/// finishing.
constexpr uint64_t kInstructionLimit = 200'000'000;

/// Finds out by experiment whether a suspect of a finished run matters. See
/// Hazards.h. `first` and the present memory are the outcome of that run.
std::optional<Suspect> findCulprit(LaunchSetup &setup,
                                   const RunOutcome &first) {
  constexpr uint64_t kSpareInstructions = 1 << 20;
  uint64_t limit = (2 * first.longestStretch) + kSpareInstructions;
  Device &device = setup.device;
  GlobalMemory::Contents results = device.memory.changes();
  llvm::scope_exit restoreResults(
      [&] { device.memory.restore(std::move(results)); });
  auto changesOutcome = [&](const Experiment &experiment) {
    device.memory.restore();
    device.hazards.begin(experiment);
    return runGrid(setup, limit, /*isTracing=*/false).fault != first.fault ||
           device.memory.changes() != results;
  };

  if (device.hazards.hasLateWrites())
    changesOutcome(Experiment{});
  llvm::ArrayRef<Suspect> suspects = device.hazards.suspects();
  if (suspects.empty())
    return std::nullopt;

  // NaN survives a multiplication by zero, and a huge number wins a maximum.
  constexpr uint8_t kNanByte = 0xff;
  constexpr uint8_t kHugeByte = 0x7b;
  for (uint8_t filler : {kNanByte, kHugeByte}) {
    if (!changesOutcome({.suspects = suspects.size(), .filler = filler}))
      continue;
    // The shortest prefix that matters ends in the earliest culprit.
    size_t harmless = 0;
    size_t harmful = suspects.size();
    while (harmless + 1 < harmful) {
      size_t middle = (harmless + harmful) / 2;
      bool matters = changesOutcome({.suspects = middle, .filler = filler});
      (matters ? harmful : harmless) = middle;
    }
    return suspects[harmless];
  }
  return std::nullopt;
}

void warnOf(llvm::ArrayRef<BrokenRule> rules, const Reporter &reporter,
            const EmulatorOptions &options) {
  constexpr size_t kMostWarnings = 50;
  for (const BrokenRule &rule : rules.take_front(kMostWarnings))
    options.warnOfBrokenRule(reporter.report(rule));
  if (rules.size() > kMostWarnings)
    options.warnOfBrokenRule(
        makeError("{0} more instructions break a rule of the hardware",
                  rules.size() - kMostWarnings));
}

llvm::Expected<EmulatorStatistics> runLaunch(llvm::StringRef codeObject,
                                             LaunchSetup &setup,
                                             const EmulatorOptions &options) {
  RunOutcome outcome = runGrid(setup, kInstructionLimit, options.modelTiming);
  Device &device = setup.device;
  EmulatorStatistics statistics = collectStatistics(device);

  Reporter reporter(codeObject, setup);
  checkWaitStates(device.decoder.instructions(), *setup.kernel.hardware,
                  device.brokenRules);
  auto brokenRules =
      llvm::to_vector(llvm::make_second_range(device.brokenRules.byAddress));
  if (options.warnOfBrokenRule)
    warnOf(brokenRules, reporter, options);

  // A hazard comes first, since it may be what caused the fault.
  bool isEndless = outcome.longestStretch > kInstructionLimit;
  if (!isEndless && !device.hazards.isEmpty())
    if (std::optional<Suspect> culprit = findCulprit(setup, outcome))
      return reporter.report(*culprit);
  if (outcome.fault)
    return reporter.report(*outcome.fault);
  if (!brokenRules.empty() && !options.warnOfBrokenRule)
    return reporter.report(brokenRules.front());

  if (!outcome.traces.empty())
    statistics.timing =
        modelTiming(setup.kernel, setup.ldsBytes, outcome.traces);
  return statistics;
}

} // namespace
} // namespace emulator

llvm::Expected<EmulatorStatistics> emulate(llvm::StringRef codeObject,
                                           llvm::StringRef kernelName,
                                           const Launch &launch,
                                           const EmulatorOptions &options) {
  llvm::Expected<emulator::Kernel> kernel =
      emulator::loadKernel(codeObject, kernelName);
  if (!kernel)
    return kernel.takeError();
  emulator::LaunchSetup setup(*kernel);
  if (llvm::Error error = setup.prepare(launch, options.dynamicLdsBytes))
    return error;
  return emulator::runLaunch(codeObject, setup, options);
}

} // namespace tilewright::amdgpu
