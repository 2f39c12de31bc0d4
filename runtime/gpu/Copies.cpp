#include "runtime/gpu/Copies.h"

#include <algorithm>

namespace tilewright {

constexpr size_t kTimedGpuLaunches = 15;
/// What drivers align every allocation to.
constexpr uint64_t kNaturalAlignment = 256;
/// Narrow atomics swap whole words of this size.
constexpr uint64_t kWordBytes = 4;

namespace {

/// Copies of a launch's buffers in the GPU's memory.
class GpuCopies {
public:
  GpuCopies(GpuDriver &driver, const Launch &original)
      : driver(driver), original(original) {}
  GpuCopies(const GpuCopies &) = delete;
  GpuCopies &operator=(const GpuCopies &) = delete;

  ~GpuCopies() {
    for (uint64_t allocation : allocations)
      if (!driver.isStuck())
        driver.calls.free(allocation);
  }

  MaybeFailure upload() {
    void *context = nullptr;
    if (MaybeFailure failure = driver.enter(context))
      return failure;
    for (const BufferRef &buffer : original.buffers)
      if (MaybeFailure failure = driver.check(allocate(buffer)))
        return failure;
    return copyEach([&](size_t index, std::span<uint8_t> bytes) {
      return driver.calls.copyToGpu(addresses[index], bytes.data(),
                                    bytes.size());
    });
  }

  MaybeFailure download() const {
    return copyEach([&](size_t index, std::span<uint8_t> bytes) {
      return driver.calls.copyFromGpu(bytes.data(), addresses[index],
                                      bytes.size());
    });
  }

  MaybeFailure assign(const GpuCopies &other) const {
    return copyEach([&](size_t index, std::span<uint8_t> bytes) {
      return driver.calls.copyOnGpu(addresses[index], other.addresses[index],
                                    bytes.size());
    });
  }

  /// Launches on the default stream, which orders the copies too, and waits.
  MaybeFailure run(GpuKernel &kernel, const GpuLaunchOptions &options,
                   const Printer &print) const {
    Launch launch{.grid = original.grid,
                  .slots = relocateSlots(original, addresses),
                  .isCooperative = original.isCooperative,
                  .print = print,
                  .isCancelled = original.isCancelled};
    if (MaybeFailure failure = kernel.launch(launch, options))
      return failure;
    return driver.wait(launch.stream, launch.isCancelled);
  }

private:
  /// Any more room would hide overruns from the vendors' sanitizers.
  int allocate(const BufferRef &buffer) {
    uint64_t words = (buffer.bytes.size() + kWordBytes - 1) / kWordBytes;
    uint64_t slack =
        buffer.alignment > kNaturalAlignment ? buffer.alignment : 0;
    uint64_t address = 0;
    if (int error = driver.calls.allocate(
            &address, (std::max<uint64_t>(words, 1) * kWordBytes) + slack))
      return error;
    allocations.push_back(address);
    addresses.push_back(address + (-address % buffer.alignment));
    return 0;
  }

  template <typename Copy>
  MaybeFailure copyEach(Copy copy) const {
    for (size_t index = 0; index < addresses.size(); ++index)
      if (std::span bytes = original.buffers[index].bytes; !bytes.empty())
        if (MaybeFailure failure = driver.check(copy(index, bytes)))
          return failure;
    return std::nullopt;
  }

  GpuDriver &driver;
  const Launch &original;
  std::vector<uint64_t> allocations;
  std::vector<uint64_t> addresses;
};

} // namespace

MaybeFailure launchOnCopies(GpuKernel &kernel, const Launch &launch,
                            const GpuLaunchOptions &options) {
  std::scoped_lock lock(kernel.driver.turn);
  GpuCopies copies(kernel.driver, launch);
  if (MaybeFailure failure = copies.upload())
    return failure;
  if (MaybeFailure failure = copies.run(kernel, options, launch.print))
    return failure;
  return copies.download();
}

/// Each launch needs the original data: a second one on its own results could
/// run differently, or never end. It prints only if it fails, since after a
/// fault no other launch can.
static MaybeFailure timeOnce(GpuKernel &kernel, const GpuLaunchOptions &options,
                             const GpuCopies &inputs, const GpuCopies &copies,
                             const Printer &print, float &milliseconds) {
  if (MaybeFailure failure = copies.assign(inputs))
    return failure;
  std::string printed;
  auto keep = [&](std::string_view lines) { printed += lines; };
  if (MaybeFailure failure = copies.run(kernel, options, keep)) {
    print(printed);
    return failure;
  }
  return kernel.driver.check(kernel.driver.calls.getElapsedTime(
      &milliseconds, options.startEvent, options.endEvent));
}

OrFailure<double> timeOnCopies(GpuKernel &kernel, const Launch &launch,
                               GpuLaunchOptions options) {
  GpuDriver &driver = kernel.driver;
  std::scoped_lock lock(driver.turn);
  GpuCopies inputs(driver, launch);
  GpuCopies copies(driver, launch);
  MaybeFailure failure = inputs.upload();
  if (!failure)
    failure = copies.upload();
  for (void **event : {&options.startEvent, &options.endEvent})
    if (!failure)
      failure = driver.check(driver.calls.createEvent(event, 0));

  std::array<float, kTimedGpuLaunches> times = {};
  for (float &milliseconds : times)
    if (!failure)
      failure =
          timeOnce(kernel, options, inputs, copies, launch.print, milliseconds);
  for (void *event : {options.startEvent, options.endEvent})
    if (event)
      driver.calls.destroyEvent(event);
  if (failure)
    return *failure;
  std::ranges::sort(times);
  return 1000.0 * times[times.size() / 2];
}

} // namespace tilewright
