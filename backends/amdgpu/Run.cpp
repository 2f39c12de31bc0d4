#include "backends/amdgpu/Run.h"

#include "backends/amdgpu/Options.h"
#include "backends/amdgpu/RunOnDevice.h"
#include "backends/common/gpu/GpuTarget.h"
#include "conversion/GPUToLLVM/MessageSites.h"
#include "core/support/Error.h"
#include "runtime/gpu/Hip.h"

namespace tilewright::amdgpu {

/// Passes a message log as the first pointer after the kernel's own arguments.
static void attachLog(KernelCall &call, llvm::ArrayRef<MessageSite> sites) {
  Buffer log;
  log.name = "the message log";
  log.bytes = createMessageLog(sites);
  call.arguments.push_back(
      {.name = log.name,
       .type = {ScalarType::U8, /*isPointer=*/true},
       .buffer = static_cast<unsigned>(call.buffers.size())});
  call.buffers.push_back(std::move(log));
}

static std::vector<uint8_t> detachLog(KernelCall &call) {
  std::vector<uint8_t> log = std::move(call.buffers.back().bytes);
  call.buffers.pop_back();
  call.arguments.pop_back();
  return log;
}

std::string describeDevice(const Chip &chip) {
  return ("the " + chip.name + " emulator").str();
}

static RunReport makeReport(const Chip &chip, EmulatorStatistics statistics) {
  RunReport report;
  report.device = describeDevice(chip);
  report.instructionCounts = std::move(statistics.mnemonics);
  auto addCount = [&](const std::string &name, uint64_t count) {
    report.statistics["counted " + name] = static_cast<double>(count);
  };
  for (const auto &[name, count] : statistics.classes)
    addCount(name + " instructions", count);
  addCount("LDS bank conflicts", statistics.ldsBankConflicts);
  addCount("memory transactions", statistics.memoryTransactions);
  if (const std::optional<ModelledTiming> &timing = statistics.timing) {
    report.statistics["modelled cycles per program"] =
        std::round(timing->cyclesPerProgram);
    report.statistics["modelled cycles of a program alone"] =
        std::round(timing->cyclesAlone);
    for (const auto &[unit, share] : timing->utilization)
      report.statistics["modelled use of the " + unit + " unit, %"] =
          std::round(100 * share);
  }
  return report;
}

/// Gives the kernel a message log, if it needs one, for the time of `launch`.
template <typename Launch>
static std::invoke_result_t<Launch>
withMessageLog(llvm::StringRef codeObject, KernelCall &call,
               llvm::raw_ostream &output, Launch launch) {
  llvm::Expected<std::vector<MessageSite>> sites =
      simt::readMessageSites(codeObject);
  if (!sites)
    return makeError("cannot read the code object: {0}",
                     toString(sites.takeError()));
  if (sites->empty())
    return launch();

  attachLog(call, *sites);
  auto result = launch();
  // The assertion says more than the trap that follows it.
  auto print = [&](const std::string &line) { output << line << '\n'; };
  if (auto failure = replayMessageLog(detachLog(call), *sites, print)) {
    consumeError(result.takeError());
    return makeLaunchError(*failure);
  }
  return result;
}

llvm::Expected<EmulatorStatistics>
emulateCodeObject(const Chip &chip, llvm::StringRef codeObject,
                  KernelCall &call, const RunOptions &options) {
  EmulatorOptions emulation;
  emulation.chip = chip.name;
  emulation.dynamicLdsBytes = options.values.get(kDynamicLds);
  emulation.modelTiming = true;
  emulation.warnOfBrokenRule = options.warnOfBrokenRule;
  return withMessageLog(codeObject, call, *options.output,
                        [&] { return emulate(codeObject, call, emulation); });
}

/// Why `device` should not run the code object; empty if it should.
static std::string findReasonToEmulate(const TwHipDevice &device,
                                       const Chip &chip,
                                       llvm::StringRef codeObject) {
  if (chip.name != std::data(device.chip))
    return "this machine's GPU is a " + std::string(std::data(device.chip));
  // If the sites cannot be read, the launch says so.
  auto sites = llvm::expectedToOptional(simt::readMessageSites(codeObject));
  if (!device.survivesTraps && sites &&
      llvm::any_of(*sites, std::mem_fn(&MessageSite::isAssertion)))
    return "HIP before version 7 ends the process when an assertion fails";
  return "";
}

static llvm::Expected<RunReport> runOnGpu(const Chip &chip,
                                          llvm::StringRef codeObject,
                                          KernelCall &call,
                                          const RunOptions &options) {
  size_t ownBuffers = call.buffers.size();
  return withMessageLog(
      codeObject, call, *options.output, [&]() -> llvm::Expected<RunReport> {
        bool hasLog = call.buffers.size() > ownBuffers;
        if (llvm::Error error = runOnDevice(codeObject, call, options, hasLog))
          return error;
        return RunReport{("this machine's " + chip.name + " GPU").str()};
      });
}

llvm::Expected<RunReport> runCodeObject(const Chip &chip,
                                        llvm::StringRef codeObject,
                                        KernelCall &call,
                                        const RunOptions &options) {
  std::string reason;
  if (TwHipDevice device; twDescribeHipDevice(&device)) {
    reason = findReasonToEmulate(device, chip, codeObject);
    if (reason.empty())
      return runOnGpu(chip, codeObject, call, options);
  }
  llvm::Expected<EmulatorStatistics> statistics =
      emulateCodeObject(chip, codeObject, call, options);
  if (!statistics)
    return statistics.takeError();
  RunReport report = makeReport(chip, std::move(*statistics));
  if (!reason.empty())
    report.device += ", as " + reason;
  return report;
}

} // namespace tilewright::amdgpu
