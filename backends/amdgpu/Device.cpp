#include "backends/amdgpu/Device.h"

#include "backends/common/gpu/Device.h"
#include "backends/common/gpu/Options.h"
#include "conversion/GPUToLLVM/MessageSites.h"
#include "core/support/LaunchError.h"
#include "runtime/hip/Driver.h"

namespace tilewright::amdgpu {

llvm::Expected<EmulatorStatistics> emulateImage(const KernelImage &image,
                                                const Launch &launch,
                                                const RunOptions &options) {
  EmulatorOptions emulation{.dynamicLdsBytes = options.values.get(kDynamicLds),
                            .modelTiming = options.wantsModel,
                            .warnOfBrokenRule = options.warnOfBrokenRule};
  if (image.sites.empty())
    return emulate(image.code, image.entry, launch, emulation);

  std::vector<uint8_t> log(getMessageLogBytes(image.sites));
  clearMessageLog(log);
  Launch withLog = launch;
  withLog.buffers.push_back({.name = "the message log", .bytes = log});
  withLog.addPointer(launch.buffers.size());
  auto statistics = emulate(image.code, image.entry, withLog, emulation);
  // An assertion says more than the trap that follows it.
  if (MaybeFailure failure = replayMessageLog(log, image.sites, launch.print)) {
    consumeError(statistics.takeError());
    return toError(failure);
  }
  return statistics;
}

static RunReport makeReport(std::string device, EmulatorStatistics statistics) {
  RunReport report{std::move(device), std::move(statistics.mnemonics)};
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

namespace {

class EmulatedKernel : public LoadedKernel {
public:
  EmulatedKernel(KernelImage image, std::string device)
      : image(std::move(image)), device(std::move(device)) {}

  llvm::Expected<RunReport> launch(const Launch &launch,
                                   const RunOptions &options) const override {
    llvm::Expected<EmulatorStatistics> statistics =
        emulateImage(image, launch, options);
    if (!statistics)
      return statistics.takeError();
    return makeReport(device, std::move(*statistics));
  }

  bool checksInPlace() const override { return true; }

private:
  KernelImage image;
  std::string device;
};

} // namespace

/// Returns the number of explicit parameters. Those beyond `given` must be
/// pointers.
static llvm::Expected<uint32_t>
matchParameters(const emulator::Kernel &kernel,
                llvm::ArrayRef<Parameter> given) {
  uint32_t count = 0;
  for (const emulator::ArgumentSlot &slot : kernel.slots) {
    if (slot.isHidden())
      continue;
    if (count < given.size()) {
      ArgumentType type = given[count].type;
      unsigned size =
          type.isPointer ? sizeof(uint64_t) : getByteWidth(type.element);
      if (slot.size != size)
        return makeError("argument '{0}' has {1} bytes, but the code object's "
                         "kernel takes {2} there",
                         given[count].name, size, slot.size);
    } else if (slot.kind != "global_buffer") {
      return makeError("the code object's kernel takes more than the launch's "
                       "{0} arguments",
                       given.size());
    }
    ++count;
  }
  if (count < given.size())
    return makeError("the code object's kernel has no place for argument '{0}'",
                     given[count].name);
  return count;
}

llvm::Expected<KernelImage>
AMDGPUDevice::buildImage(const Executable &executable) const {
  KernelImage image{.loader = std::string(kHipLoader),
                    .architecture = chip.name.str(),
                    .code = executable.getBinary().str(),
                    .entry = executable.name};
  if (llvm::Error error =
          simt::readMessageSites(image.code).moveInto(image.sites))
    return makeError("cannot read the code object: {0}",
                     toString(std::move(error)));
  llvm::Expected<emulator::Kernel> kernel =
      emulator::loadKernel(image.code, image.entry);
  if (!kernel)
    return kernel.takeError();
  if (chip.name != kernel->hardware->name)
    return makeError("the code object is for {0}, not for {1}",
                     kernel->hardware->name, chip.name);
  image.entry = kernel->name;
  image.workgroup = kernel->workgroupShape;
  if (llvm::Error error = matchParameters(*kernel, executable.parameters)
                              .moveInto(image.parameterCount))
    return error;
  return image;
}

llvm::Expected<KernelResources>
AMDGPUDevice::readResources(const Executable &executable) const {
  llvm::Expected<emulator::Kernel> kernel =
      emulator::loadKernel(executable.getBinary(), executable.name);
  if (!kernel)
    return kernel.takeError();
  return KernelResources{
      .registersPerLane = static_cast<uint32_t>(kernel->usedVectorRegisters),
      .scratchBytesPerLane = kernel->descriptor.private_segment_fixed_size,
      .sharedBytes = kernel->descriptor.group_segment_fixed_size};
}

llvm::Expected<std::unique_ptr<LoadedKernel>>
AMDGPUDevice::load(const Executable &executable, MemoryKind memory) const {
  llvm::Expected<KernelImage> image = buildImage(executable);
  if (!image)
    return image.takeError();
  image->mayEndProcess = memory == MemoryKind::Device;
  GpuDriver &driver = getHipDriver();
  std::string reason = driver.findReasonNotToRun(*image);
  if (reason.empty())
    return loadOnGpu(driver, std::move(*image), memory);

  std::string device = describeEmulator();
  // Only a machine that has a GPU needs to hear why it is not used.
  if (driver.getProperties())
    device += ", as " + reason;
  if (memory == MemoryKind::Device)
    return makeNoDeviceMemoryError(device);
  return std::make_unique<EmulatedKernel>(std::move(*image), device);
}

} // namespace tilewright::amdgpu
