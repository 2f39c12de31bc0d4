#include "runtime/gpu/Driver.h"

#include <thread>
#include <utility>

namespace tilewright {

/// What a query returns for work that has not ended, in every driver.
constexpr int kNotReady = 600;
constexpr std::chrono::microseconds kPollInterval{50};

static LaunchFailure makeGpuFailure(std::string_view reason) {
  return {"the launch failed on the GPU: " + std::string(reason)};
}

MaybeFailure GpuDriver::check(int error, std::string_view reason) const {
  if (error == 0)
    return std::nullopt;
  if (error == faultError)
    return makeGpuFailure("an earlier launch faulted, and the GPU cannot be "
                          "used again in this process");
  return makeGpuFailure(reason.empty() ? describeError(error) : reason);
}

MaybeFailure GpuDriver::wait(void *stream, bool (*isCancelled)()) {
  // The driver's own wait cannot be interrupted.
  while (isCancelled && calls.queryStream(stream) == kNotReady) {
    if (isCancelled()) {
      abandon(stream);
      return LaunchFailure{"the launch was cancelled"};
    }
    std::this_thread::sleep_for(kPollInterval);
  }
  int error = calls.synchronizeStream(stream);
  if (error == 0)
    return std::nullopt;
  faultError = error;
  return makeGpuFailure(describeError(error));
}

/// The stream is the caller's, who may destroy it, so an event marks the place.
void GpuDriver::abandon(void *stream) {
  std::scoped_lock lock(abandonedMutex);
  if (abandoned || calls.createEvent(&abandoned, 0) == 0)
    calls.recordEvent(abandoned, stream);
}

bool GpuDriver::isStuck() {
  std::scoped_lock lock(abandonedMutex);
  if (abandoned && calls.queryEvent(abandoned) != kNotReady)
    calls.destroyEvent(std::exchange(abandoned, nullptr));
  return abandoned != nullptr;
}

MaybeFailure GpuDriver::enter(void *&context) {
  if (MaybeFailure failure = check(getContext(context)))
    return failure;
  if (!isStuck())
    return std::nullopt;
  return makeGpuFailure(
      "a cancelled kernel is still running, and the driver cannot end it");
}

} // namespace tilewright
