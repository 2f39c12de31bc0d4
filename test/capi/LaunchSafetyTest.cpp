// On every target, a launch loses no data and does not hang.

#include "test/capi/Handles.h"

#include "llvm/Support/Compiler.h"

#include <gmock/gmock.h>

#include <cstring>
#include <span>
#include <thread>

namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char *kSignalsAreDeferred =
    "ThreadSanitizer delivers no signal to code that it did not instrument";

/// Each takes two pointers to i32 and an i32.
constexpr std::string_view kSafetyKernels = R"(
import triton
import triton.language as tl

@triton.jit
def add(source, to, amount):
    tl.store(to, tl.load(source) + amount)

@triton.jit
def count(counter, unused, amount):
    tl.atomic_add(counter, amount)

@triton.jit
def walk(source, to, trips):
    for _ in range(trips):
        tl.store(to, tl.load(source))
        source += 1
        to += 1

@triton.jit
def swap(source, to, trips):
    while trips > 0:
        tl.store(to, tl.load(source))
        source, to = to, source
        trips -= 1

@triton.jit
def through_table(table, unused, value):
    address = tl.load(table.to(tl.pointer_type(tl.int64)))
    tl.store(address.to(tl.pointer_type(tl.int32)), value)

@triton.jit
def meet(counter, unused, programs):
    tl.atomic_add(counter, 1)
    while tl.atomic_add(counter, 0) < programs:
        pass

@triton.jit
def fail_first(flag, unused, value):
    if tl.program_id(0) == 0:
        while tl.load(flag + 1, volatile=True) == 0:
            pass
        tl.device_assert(value < 0, "bad input")
        tl.atomic_xchg(flag, 1)
    else:
        tl.atomic_xchg(flag + 1, 1)
        while tl.load(flag, volatile=True) == 0:
            pass

@triton.jit
def churn(source, to, trips):
    state = tl.load(source)
    for _ in range(trips):
        for _ in range(trips):
            state = state * state + 12345
    tl.store(to, state)

@triton.jit
def count_bins(source, to, unused):
    bins = tl.histogram(tl.load(source + tl.arange(0, 256)), 32768)
    tl.store(to + tl.arange(0, 32768), bins)
)";

TilewrightError *compileSafetyKernel(const char *target, const char *name,
                                     TilewrightKernel **kernel,
                                     const char *option = "num_warps=1") {
  std::array<const char *, 3> options = {option, "debug=True"};
  TilewrightSource source = {
      .target = target,
      .fileName = "kernels.py",
      .text = {&kSafetyKernels.front(), kSafetyKernels.size()},
      .kernel = name,
      .signature = "*i32:r32,*i32,i32",
      .options = options.data()};
  return tilewrightCompile(&source, kernel);
}

OwnedKernel getSafetyKernel(const char *target, const char *name) {
  TilewrightKernel *kernel = nullptr;
  EXPECT_EQ(takeMessage(compileSafetyKernel(target, name, &kernel)), "");
  return {kernel, tilewrightFreeKernel};
}

TilewrightArgument pointInto(std::span<int32_t> memory, size_t index = 0) {
  return {.pointer = &memory[index],
          .memory = memory.data(),
          .memoryBytes = memory.size_bytes()};
}

struct Destination {
  const char *target;
  bool isChecked = false;
};

class LaunchSafety : public testing::TestWithParam<Destination> {
protected:
  static OwnedKernel get(const char *name) {
    return getSafetyKernel(GetParam().target, name);
  }

  static bool isTarget(std::string_view name) {
    return GetParam().target == name;
  }

  static bool runsInPlace() {
    return isTarget("host") && !GetParam().isChecked;
  }

  static std::string run(const OwnedKernel &kernel, uint32_t programs,
                         TilewrightArgument first, TilewrightArgument second,
                         int32_t number, TilewrightLaunchOptions options = {}) {
    std::array<TilewrightArgument, 3> arguments = {
        first, second, {.integer = number}};
    TilewrightLaunch launch = {.grid = {programs, 1, 1},
                               .arguments = arguments.data(),
                               .argumentCount = arguments.size(),
                               .threads = 2,
                               .isChecked = GetParam().isChecked};
    return takeMessage(tilewrightLaunchWith(kernel.get(), &launch, &options));
  }

  std::array<int32_t, 4> data = {};
  std::array<int32_t, 4> other = {};
};

TEST_P(LaunchSafety, ThreadsKeepEachOthersWrites) {
  OwnedKernel add = get("add");
  OwnedKernel count = get("count");
  auto work = [&](size_t own) {
    for (int trip = 0; trip < 10; ++trip) {
      EXPECT_EQ(run(add, 1, pointInto(data, own), pointInto(data, own), 1), "");
      EXPECT_EQ(run(count, 2, pointInto(data, 2), pointInto(data), 1), "");
    }
  };
  std::thread second(work, 1);
  work(0);
  second.join();
  EXPECT_THAT(data, ElementsAre(10, 10, 40, 0));
}

TEST_P(LaunchSafety, KeepsWhatTheCallerWritesMeanwhile) {
  if (LLVM_THREAD_SANITIZER_BUILD && runsInPlace())
    GTEST_SKIP() << kSignalsAreDeferred;
  // It lasts until the first call of `isCancelled`, on any machine.
  OwnedKernel churn = get("churn");
  auto write = [](void *place) {
    *static_cast<int32_t *>(place) = 7;
    return false;
  };
  for (int32_t trips = 16; data[3] == 0; trips *= 2) {
    data[1] = 0;
    ASSERT_LT(trips, 1 << 16) << "the write was undone";
    ASSERT_EQ(run(churn, 1, pointInto(data), pointInto(data, 1), trips,
                  {.isCancelled = write, .cancelContext = &data[3]}),
              "");
    EXPECT_NE(data[1], 0);
  }
}

TEST_P(LaunchSafety, WritesToNoReadOnlyArgument) {
  OwnedKernel add = get("add");
  std::array isReadOnly = {true, false, false};
  TilewrightLaunchOptions options = {.isReadOnly = isReadOnly.data()};
  EXPECT_EQ(run(add, 1, pointInto(data), pointInto(data, 1), 5, options), "");

  isReadOnly = {false, true, false};
  for (std::span<int32_t> to : {std::span(other), std::span(data)})
    EXPECT_EQ(run(add, 1, pointInto(data), pointInto(to), 5, options),
              "the kernel writes to 'to', which is read-only");
  EXPECT_THAT(data, ElementsAre(0, 5, 0, 0));
  EXPECT_THAT(other, Each(0));
}

TEST_P(LaunchSafety, DropsNoStoreThroughATable) {
  int32_t *address = other.data();
  std::memcpy(data.data(), static_cast<void *>(&address), sizeof address);
  std::string error =
      run(get("through_table"), 1, pointInto(data), pointInto(data), 9);
  EXPECT_EQ(error.empty(), runsInPlace()) << error;
  EXPECT_EQ(other[0], runsInPlace() ? 9 : 0);
}

TEST_P(LaunchSafety, FollowsATableToTheAllocationsThatItIsGiven) {
  OwnedKernel kernel = get("through_table");
  TilewrightAllocation live = {other.data(), sizeof other};
  auto storeAt = [&](size_t index) {
    int32_t *address = other.data() + index;
    std::memcpy(data.data(), static_cast<void *>(&address), sizeof address);
    return run(
        kernel, 1, pointInto(data), pointInto(data), 9,
        {.keepsAddresses = true, .allocations = &live, .allocationCount = 1});
  };
  EXPECT_EQ(storeAt(1), "");
  if (!runsInPlace()) {
    live.bytes = 3 * sizeof(int32_t);
    EXPECT_NE(storeAt(3), "");
    live.isReadOnly = true;
    EXPECT_THAT(storeAt(2), HasSubstr("read-only"));
  }
  EXPECT_THAT(other, ElementsAre(0, 9, 0, 0));
}

TEST_P(LaunchSafety, AnEstimateGrowsWithTheWorkAndWritesNothing) {
  OwnedKernel churn = get("churn");
  std::array<TilewrightArgument, 3> arguments = {
      pointInto(data), pointInto(other), {.integer = 8}};
  auto estimate = [&](uint32_t programs, TilewrightCost &cost) {
    TilewrightLaunch launch = {.grid = {programs, 1, 1},
                               .arguments = arguments.data(),
                               .argumentCount = arguments.size()};
    TilewrightLaunchOptions options = {};
    return takeMessage(
        tilewrightEstimate(churn.get(), &launch, &options, &cost));
  };
  TilewrightCost few = {};
  TilewrightCost many = {};
  if (isTarget("host") || isTarget("interpreter")) {
    EXPECT_THAT(estimate(1, few), HasSubstr("has no model"));
    return;
  }
  EXPECT_EQ(estimate(1 << 16, few), "");
  EXPECT_EQ(estimate(1 << 20, many), "");
  EXPECT_GT(many.microseconds, 8 * few.microseconds);
  EXPECT_DOUBLE_EQ(many.instructions, 16 * few.instructions);
  EXPECT_THAT(other, Each(0));
}

TEST_P(LaunchSafety, LetsProgramsWaitForLaterOnes) {
  std::string error = run(get("meet"), 5, pointInto(data), pointInto(data), 5);
  if (isTarget("interpreter")) {
    EXPECT_THAT(error, HasSubstr("one program at a time"));
    return;
  }
  EXPECT_EQ(error, "");
  EXPECT_EQ(data[0], 5);
}

TEST_P(LaunchSafety, EndsWhenAProgramThatOthersWaitForFails) {
  // Elsewhere program 0 waits until program 1 has begun to wait for it.
  data[1] = isTarget("interpreter") ? 1 : 0;
  EXPECT_THAT(run(get("fail_first"), 2, pointInto(data), pointInto(data), 1),
              HasSubstr("bad input"));
}

TEST_P(LaunchSafety, CanBeCancelledAndThenLaunchesAgain) {
  if (LLVM_THREAD_SANITIZER_BUILD && runsInPlace())
    GTEST_SKIP() << kSignalsAreDeferred;
  TilewrightLaunchOptions options = {
      .isCancelled = [](void *) { return true; }};
  EXPECT_EQ(run(get("churn"), 4, pointInto(data), pointInto(data), INT32_MAX,
                options),
            "the launch was cancelled");
  EXPECT_EQ(run(get("add"), 1, pointInto(data), pointInto(data, 1), 3), "");
  EXPECT_THAT(data, ElementsAre(0, 3, 0, 0));
  EXPECT_THAT(tilewrightGetLastDevice(),
              testing::ContainsRegex("interpreter|this machine|QEMU|emulator"));
}

INSTANTIATE_TEST_SUITE_P(
    Targets, LaunchSafety,
    testing::Values(Destination{"interpreter"}, Destination{"host"},
                    Destination{"host", true}, Destination{"riscv64-rvv"},
                    Destination{"gfx942"}),
    [](const auto &info) {
      std::string name = info.param.target;
      std::erase(name, '-');
      return name + (info.param.isChecked ? "_checked" : "");
    });

TEST(LaunchRefusal, OfWhatTheTargetOrAPromiseRulesOut) {
  OwnedKernel kernel = getSafetyKernel("host", "meet");
  EXPECT_STREQ(tilewrightGetSignature(kernel.get()), "*i32:r32,*i32,i32");
  std::array<TilewrightArgument, 3> arguments = {};
  TilewrightLaunch launch = {
      .grid = {64, 64, 1}, .arguments = arguments.data(), .argumentCount = 3};
  TilewrightLaunchOptions options = {.isCooperative = true};
  EXPECT_THAT(
      takeMessage(tilewrightLaunchWith(kernel.get(), &launch, &options)),
      HasSubstr("a cooperative grid has at most 1024 programs"));
  arguments[0].memoryBytes = size_t{1} << 31;
  EXPECT_THAT(takeMessage(tilewrightLaunch(kernel.get(), &launch)),
              HasSubstr("'counter' is not under 2 GiB"));
}

TEST(WrittenArguments, AreFollowedThroughLoopsAndCasts) {
  auto findWritten = [](const char *name) {
    OwnedKernel kernel = getSafetyKernel("interpreter", name);
    return std::array{tilewrightMayWrite(kernel.get(), 0),
                      tilewrightMayWrite(kernel.get(), 1),
                      tilewrightMayWrite(kernel.get(), 2)};
  };
  EXPECT_THAT(findWritten("walk"), ElementsAre(false, true, false));
  EXPECT_THAT(findWritten("swap"), ElementsAre(true, true, false));
  EXPECT_THAT(findWritten("count"), ElementsAre(true, false, false));
  EXPECT_THAT(findWritten("through_table"), Each(false));
}

TEST(Shortages, AreToldFromMistakes) {
  auto find = [](const char *name, const char *option) {
    TilewrightKernel *kernel = nullptr;
    TilewrightError *error =
        compileSafetyKernel("gfx942", name, &kernel, option);
    auto [resource, required, limit] = tilewrightGetShortage(error);
    tilewrightFreeError(error);
    return std::tuple(std::string(resource ? resource : ""), required > limit,
                      limit);
  };
  EXPECT_EQ(find("count_bins", "num_warps=4"),
            std::tuple("shared memory", true, 65536));
  EXPECT_EQ(find("add", "num_warps=32"), std::tuple("threads", true, 1024));
  EXPECT_EQ(find("add", "num_warps=3"), std::tuple("", false, 0));
}

} // namespace
