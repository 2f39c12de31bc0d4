#include "backends/amdgpu/Emulator/Emulator.h"

#include "backends/amdgpu/Emulator/Report.h"
#include "backends/amdgpu/Emulator/Rules/WaitStates.h"
#include "backends/amdgpu/Emulator/Timing.h"
#include "core/support/Error.h"

namespace tilewright::amdgpu {
namespace emulator {
namespace {

/// Finds out by experiment whether a suspect of a finished run matters. See
/// Hazards.h.
class Investigation {
public:
  /// `fault` and the present memory are the outcome of the first run.
  Investigation(LaunchSetup &setup, Decoder &decoder, Device &device,
                std::optional<Fault> fault, uint64_t longestStretch)
      : setup(setup), decoder(decoder), device(device), fault(std::move(fault)),
        results(setup.memory.changes()),
        instructionLimit((2 * longestStretch) + kSpareInstructions) {}

  ~Investigation() { setup.memory.restore(results); }

  std::optional<Suspect> findCulprit();

private:
  static constexpr uint64_t kSpareInstructions = 1 << 20;

  bool changesOutcome(const Experiment &experiment);

  LaunchSetup &setup;
  Decoder &decoder;
  Device &device;
  std::optional<Fault> fault;
  GlobalMemory::Contents results;
  uint64_t instructionLimit;
};

bool Investigation::changesOutcome(const Experiment &experiment) {
  setup.memory.restore();
  device.hazards.begin(experiment);
  return Scheduler(setup, decoder, device, instructionLimit).run() != fault ||
         setup.memory.changes() != results;
}

std::optional<Suspect> Investigation::findCulprit() {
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
  HazardLog hazards;
  Device device{
      .kernel = setup.kernel, .memory = setup.memory, .hazards = hazards};
  Decoder decoder(setup.kernel);
  Scheduler scheduler(setup, decoder, device, options.instructionLimit);
  if (options.modelTiming)
    scheduler.enableTracing();
  std::optional<Fault> fault = scheduler.run();
  EmulatorStatistics statistics = collectStatistics(decoder, device);

  Reporter reporter(codeObject, setup);
  checkWaitStates(decoder.instructions(), *setup.kernel.hardware,
                  device.brokenRules);
  auto brokenRules =
      llvm::to_vector(llvm::make_second_range(device.brokenRules.byAddress));
  if (options.warnOfBrokenRule)
    warnOf(brokenRules, reporter, options);

  // A hazard comes first, since it may be what caused the fault.
  bool isEndless = scheduler.longestStretch() > options.instructionLimit;
  if (!isEndless && (!hazards.suspects().empty() || hazards.hasLateWrites()))
    if (std::optional<Suspect> culprit =
            Investigation(setup, decoder, device, fault,
                          scheduler.longestStretch())
                .findCulprit())
      return reporter.report(*culprit);
  if (fault)
    return reporter.report(*fault);
  if (!brokenRules.empty() && !options.warnOfBrokenRule)
    return reporter.report(brokenRules.front());

  if (std::vector<ProgramTrace> traces = scheduler.takeTraces();
      !traces.empty())
    statistics.timing = modelTiming(setup.kernel, setup.ldsBytes, traces);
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
  auto setup =
      emulator::LaunchSetup::create(*kernel, launch, options.dynamicLdsBytes);
  if (!setup)
    return setup.takeError();
  return emulator::runLaunch(codeObject, **setup, options);
}

} // namespace tilewright::amdgpu
