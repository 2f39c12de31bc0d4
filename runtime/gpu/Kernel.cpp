#include "runtime/gpu/Kernel.h"

#include <algorithm>
#include <climits>

namespace tilewright {

/// Attributes of a function, numbered alike in every driver.
constexpr int kScratchBytesAttribute = 3;
constexpr int kRegistersAttribute = 4;

OrFailure<std::unique_ptr<GpuKernel>> GpuKernel::load(GpuDriver &driver,
                                                      KernelImage image) {
  if (std::string reason = driver.findReasonNotToRun(image); !reason.empty())
    return LaunchFailure{"cannot run " + image.architecture +
                         " code: " + reason};
  auto kernel = std::make_unique<GpuKernel>(driver, std::move(image));
  void *function = nullptr;
  if (MaybeFailure failure = kernel->getFunction({}, function))
    return *failure;
  return kernel;
}

GpuKernel::~GpuKernel() {
  for (const auto &[context, module] : modules)
    if (module.handle && !driver.isStuck())
      driver.unloadModule(module.handle, context);
}

int GpuKernel::getSharedBytes(const GpuLaunchOptions &options) const {
  constexpr uint64_t kLimit = INT_MAX;
  return static_cast<int>(std::min(
      image.sharedBytes + std::min(options.extraSharedBytes, kLimit), kLimit));
}

MaybeFailure GpuKernel::loadModule(Module &module) {
  std::string log;
  void *handle = module.handle;
  if (!handle)
    if (int error = driver.loadModule(handle, image.code, log))
      return driver.check(error, log);
  module.handle = handle;
  return driver.check(
      driver.calls.getFunction(&module.function, handle, image.entry.c_str()));
}

MaybeFailure GpuKernel::getFunction(const GpuLaunchOptions &options,
                                    void *&function) {
  void *context = nullptr;
  if (MaybeFailure failure = driver.enter(context))
    return failure;

  std::scoped_lock lock(modulesMutex);
  Module &module = modules[context];
  if (!module.function)
    if (MaybeFailure failure = loadModule(module))
      return failure;
  if (int bytes = getSharedBytes(options); bytes > module.allowedSharedBytes) {
    if (int error = driver.allowSharedBytes(module.function, bytes))
      return driver.check(error, "this GPU cannot give a program " +
                                     std::to_string(bytes) +
                                     " bytes of shared memory");
    module.allowedSharedBytes = bytes;
  }
  function = module.function;
  return std::nullopt;
}

OrFailure<GpuKernelResources>
GpuKernel::getResources(const GpuLaunchOptions &options) {
  void *function = nullptr;
  if (MaybeFailure failure = getFunction(options, function))
    return *failure;
  const DriverCalls &calls = driver.calls;
  auto [x, y, z] = image.workgroup;
  GpuKernelResources found;
  for (int error : {calls.getFunctionAttribute(&found.registers,
                                               kRegistersAttribute, function),
                    calls.getFunctionAttribute(
                        &found.scratchBytes, kScratchBytesAttribute, function),
                    calls.getOccupancy(&found.residentPrograms, function,
                                       static_cast<int>(x * y * z),
                                       getSharedBytes(options))})
    if (MaybeFailure failure = driver.check(error))
      return *failure;
  return found;
}

MaybeFailure GpuKernel::checkGrid(const Launch &launch,
                                  const GpuLaunchOptions &options) {
  Grid limit = driver.getMaxGrid(image);
  for (size_t axis = 0; axis < limit.size(); ++axis)
    if (launch.grid[axis] > limit[axis])
      return LaunchFailure{"the grid has " + std::to_string(launch.grid[axis]) +
                           " programs along axis " + std::to_string(axis) +
                           ", but this GPU runs at most " +
                           std::to_string(limit[axis])};
  if (!launch.isCooperative)
    return std::nullopt;
  GpuProperties gpu = driver.getProperties().value_or(GpuProperties());
  if (!gpu.runsCooperativeGrids || !driver.calls.launchCooperative)
    return LaunchFailure{"this GPU or its driver has no cooperative launches"};

  OrFailure<GpuKernelResources> resources = getResources(options);
  if (const auto *failure = std::get_if<LaunchFailure>(&resources))
    return *failure;
  double perUnit = std::get<GpuKernelResources>(resources).residentPrograms;
  if (countPrograms(launch.grid) > perUnit * gpu.computeUnits)
    return LaunchFailure{
        "the grid is cooperative, but its programs do not all fit at once"};
  return std::nullopt;
}

MaybeFailure GpuKernel::enqueue(void *function, const Launch &launch,
                                const GpuLaunchOptions &options,
                                uint64_t logAddress) {
  // The driver reads as many bytes from each slot as its parameter has.
  uint64_t unused = 0;
  size_t count = launch.slots.size();
  std::vector<void *> parameters(
      std::max<size_t>(count + 1, image.parameterCount), &unused);
  for (size_t index = 0; index < count; ++index)
    parameters[index] = const_cast<uint64_t *>(&launch.slots[index]);
  parameters[count] = &logAddress;

  const DriverCalls &calls = driver.calls;
  auto record = [&](void *event) {
    return event ? calls.recordEvent(event, launch.stream) : 0;
  };
  auto [x, y, z] = launch.grid;
  auto [lanesX, lanesY, lanesZ] = image.workgroup;
  int sharedBytes = getSharedBytes(options);
  int error = record(options.startEvent);
  if (error == 0 && countPrograms(launch.grid) > 0) {
    if (launch.isCooperative)
      error = calls.launchCooperative(function, x, y, z, lanesX, lanesY, lanesZ,
                                      sharedBytes, launch.stream,
                                      parameters.data());
    else
      error =
          calls.launch(function, x, y, z, lanesX, lanesY, lanesZ, sharedBytes,
                       launch.stream, parameters.data(), nullptr);
  }
  // An error here is the kernel's own fault, which waiting for it will report.
  record(options.endEvent);
  return driver.check(error);
}

/// The log is in host memory, since a trap makes the GPU's own unreadable.
MaybeFailure GpuKernel::launchWithLog(void *function, const Launch &launch,
                                      const GpuLaunchOptions &options) {
  size_t bytes = getMessageLogBytes(image.sites);
  void *memory = nullptr;
  if (MaybeFailure failure = driver.check(driver.allocateMapped(memory, bytes)))
    return failure;
  std::span log(static_cast<uint8_t *>(memory), bytes);
  clearMessageLog(log);

  uint64_t address = 0;
  MaybeFailure failure =
      driver.check(driver.calls.getMappedAddress(&address, memory, 0));
  if (!failure)
    failure = enqueue(function, launch, options, address);
  if (!failure)
    failure = driver.wait(launch.stream, launch.isCancelled);
  // A kernel that is still running goes on writing to its log.
  if (failure && driver.isStuck())
    return failure;

  MaybeFailure assertion = replayMessageLog(log, image.sites, launch.print);
  if (!driver.isStuck())
    driver.calls.freeMapped(memory);
  // An assertion says more than the trap that follows it.
  return assertion ? assertion : failure;
}

MaybeFailure GpuKernel::launch(const Launch &launch,
                               const GpuLaunchOptions &options) {
  void *function = nullptr;
  if (MaybeFailure failure = getFunction(options, function))
    return failure;
  if (MaybeFailure failure = checkGrid(launch, options))
    return failure;
  auto needsLog = [&](const MessageSite &site) {
    return !site.isAssertion || !launch.leavesAssertionsToDriver;
  };
  if (std::ranges::any_of(image.sites, needsLog))
    return launchWithLog(function, launch, options);
  return enqueue(function, launch, options, /*logAddress=*/0);
}

} // namespace tilewright
