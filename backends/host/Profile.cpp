#include "backends/host/Profile.h"

#include "backends/common/cpu/Execution/ObjectFigures.h"
#include "backends/common/cpu/Options.h"
#include "backends/host/Run.h"
#include "core/support/Error.h"
#include "runtime/Runtime.h"

#include <chrono>

using namespace llvm;

namespace tilewright {

using Microseconds = std::chrono::duration<double, std::micro>;

constexpr unsigned kLeastTimedLaunches = 3;
constexpr Microseconds kTimingBudget = std::chrono::milliseconds(100);

namespace {

/// Aligned copies of a call's buffers, and arguments that point into them.
class ResidentCall {
public:
  explicit ResidentCall(const KernelCall &call) : call(call) {
    constexpr uint64_t kCacheLine = 64;
    for (const Buffer &buffer : call.buffers)
      copies.push_back(static_cast<uint8_t *>(memory.Allocate(
          buffer.bytes.size(), Align(std::max(buffer.alignment, kCacheLine)))));
    for (const Argument &argument : call.arguments)
      arguments.push_back(
          argument.type.isPointer
              ? reinterpret_cast<uintptr_t>(copies[argument.buffer]) +
                    argument.byteOffset
              : argument.bits);
  }

  /// Each launch needs the original data: a second one on its own results could
  /// run differently, or never end.
  void restore() {
    for (auto [buffer, bytes] : zip(call.buffers, copies))
      llvm::copy(buffer.bytes, bytes);
  }

  const uint64_t *getArguments() const { return arguments.data(); }

private:
  const KernelCall &call;
  BumpPtrAllocator memory;
  std::vector<uint8_t *> copies;
  std::vector<uint64_t> arguments;
};

} // namespace

static Expected<Microseconds>
timeLaunches(const TwKernel &kernel, const KernelCall &call, unsigned threads) {
  using Clock = std::chrono::steady_clock;
  std::unique_ptr<TwPool, decltype(&twDestroyPool)> pool(
      twCreatePool(static_cast<int32_t>(threads)), twDestroyPool);
  if (!pool)
    return makeError("cannot start the threads to time the kernel on");
  std::array<int32_t, 3> grid = {};
  llvm::copy(call.grid, grid.begin());

  ResidentCall resident(call);
  Microseconds quickest = Microseconds::max();
  Clock::time_point begin = Clock::now();
  for (unsigned launch = 0;
       launch < kLeastTimedLaunches || Clock::now() - begin < kTimingBudget;
       ++launch) {
    resident.restore();
    Clock::time_point start = Clock::now();
    if (twLaunch(pool.get(), &kernel, resident.getArguments(), grid.data(),
                 nullptr) != TwSuccess)
      return makeError("the kernel failed while it was being timed");
    quickest = std::min<Microseconds>(quickest, Clock::now() - start);
  }
  return quickest;
}

Expected<Profile> profileHostObject(StringRef object, KernelCall &call,
                                    const RunOptions &options) {
  // The guarded run comes first, so that a faulty kernel never runs in here.
  const KernelCall original = call;
  Expected<RunReport> report = runHostObject(object, call, options);
  if (!report)
    return report.takeError();
  Profile profile{report->device};
  if (Error error =
          describeNativeObject(object, call.kernel).moveInto(profile.figures))
    return error;

  Expected<LoadedKernel> kernel = loadHostObject(object, call.kernel);
  if (!kernel)
    return kernel.takeError();
  Expected<Microseconds> time =
      timeLaunches(**kernel, original, options.values.get(kThreads));
  if (!time)
    return time.takeError();
  profile.cost = {"microseconds", Provenance::Timed,
                  time->count() / std::max(countPrograms(call.grid), 1.0)};
  return profile;
}

} // namespace tilewright
