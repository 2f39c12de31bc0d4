#include "runtime/Runtime.h"

#include <gtest/gtest.h>

#include <atomic>
#include <mutex>
#include <thread>

namespace {

/// Runs a C++ function as a kernel.
class TestPool {
public:
  using Body = std::function<void(const TwProgram &, void *scratch)>;

  explicit TestPool(int32_t threads)
      : pool(twCreatePool(threads), twDestroyPool) {}

  TwStatus launch(std::array<int32_t, 3> grid, const Body &body,
                  uint64_t scratchBytes = 0, const TwHooks *hooks = nullptr) {
    auto entry = [](const uint64_t *arguments, void *scratch,
                    const TwProgram *program) {
      (*std::bit_cast<const Body *>(arguments[0]))(*program, scratch);
    };
    TwKernel kernel = {TwAbiVersion, 1, scratchBytes, entry};
    auto argument = std::bit_cast<uint64_t>(&body);
    return twLaunch(pool.get(), &kernel, &argument, grid.data(), hooks);
  }

private:
  std::unique_ptr<TwPool, decltype(&twDestroyPool)> pool;
};

int32_t getLinearId(const TwProgram &program) {
  return program.id[0] + (program.count[0] *
                          (program.id[1] + (program.count[1] * program.id[2])));
}

TEST(Pool, RunsEachProgramOnceInEveryLaunch) {
  for (int32_t threads : {1, 3, 8}) {
    TestPool pool(threads);
    for (std::array grid :
         {std::array{1, 1, 1}, {7, 5, 31}, {1, 300, 2}, {4, 0, 4}}) {
      std::vector<std::atomic<int>> runs(size_t{1} * grid[0] * grid[1] *
                                         grid[2]);
      EXPECT_EQ(
          pool.launch(grid, [&](const TwProgram &program,
                                void *) { ++runs.at(getLinearId(program)); }),
          TwSuccess);
      EXPECT_TRUE(
          std::ranges::all_of(runs, [](int count) { return count == 1; }));
    }
  }
}

TEST(Pool, LetsAProgramWaitForTheOneBeforeIt) {
  std::atomic<int32_t> finished = 0;
  TestPool(4).launch({20, 10, 2}, [&](const TwProgram &program, void *) {
    while (finished != getLinearId(program))
      std::this_thread::yield();
    ++finished;
  });
  EXPECT_EQ(finished, 400);
}

TEST(Pool, AddsThreadsForProgramsThatWaitForLaterOnes) {
  // Groups of four meet. They lie within runs, and across them.
  for (int32_t threads : {1, 2}) {
    TestPool pool(threads);
    for (int launch = 0; launch < 2; ++launch) {
      std::array<std::atomic<int>, 45> arrivals = {};
      auto meet = [&](const TwProgram &program, void *) {
        std::atomic<int> &group = arrivals.at(getLinearId(program) / 4);
        for (++group; group < 4;)
          twPause(&program);
      };
      EXPECT_EQ(pool.launch({10, 9, 2}, meet), TwSuccess);
      for (int count : arrivals)
        EXPECT_EQ(count, 4);
    }
  }
}

TEST(Pool, EndsAProgramThatWaitsForAFailedOne) {
  std::atomic<bool> isWaiting = false;
  auto body = [&](const TwProgram &program, void *) {
    if (program.id[0] == 1)
      isWaiting = true;
    while (program.id[0] == 1 || !isWaiting)
      twPause(&program);
    twAssertFail(&program, "no", "kernel.py", 1, 1);
  };
  EXPECT_EQ(TestPool(2).launch({2, 1, 1}, body), TwAssertionFailed);
}

TEST(Pool, GivesEachThreadItsOwnScratchAndGrowsIt) {
  TestPool pool(4);
  for (uint64_t bytes : {100, 16 << 20}) {
    std::mutex mutex;
    std::map<void *, std::thread::id> owners;
    auto body = [&](const TwProgram &, void *scratch) {
      static_cast<char *>(scratch)[bytes - 1] = 1;
      std::this_thread::yield();
      std::scoped_lock lock(mutex);
      std::thread::id self = std::this_thread::get_id();
      EXPECT_EQ(owners.try_emplace(scratch, self).first->second, self);
      EXPECT_EQ(std::bit_cast<uintptr_t>(scratch) % TwScratchAlignment, 0U);
    };
    EXPECT_EQ(pool.launch({256, 1, 1}, body, bytes), TwSuccess);
  }
}

TEST(Pool, TakesLaunchesFromSeveralThreads) {
  TestPool pool(2);
  std::atomic<int> runs = 0;
  auto launchMany = [&] {
    for (int launch = 0; launch < 50; ++launch)
      pool.launch({10, 1, 1}, [&](const TwProgram &, void *) { ++runs; });
  };
  std::thread other(launchMany);
  launchMany();
  other.join();
  EXPECT_EQ(runs, 1000);
}

TEST(Pool, RefusesWhatItCannotRun) {
  TestPool pool(1);
  auto body = [](const TwProgram &, void *) { ADD_FAILURE(); };
  EXPECT_EQ(pool.launch({-1, 1, 1}, body), TwInvalidGrid);
  EXPECT_EQ(pool.launch({INT32_MAX, INT32_MAX, INT32_MAX}, body),
            TwInvalidGrid);
  EXPECT_EQ(pool.launch({1, 1, 1}, body, uint64_t{1} << 62), TwOutOfMemory);
}

TEST(Pool, ReportsOneFailedAssertionAndStaysUsable) {
  int reports = 0;
  TwHooks hooks = {
      .context = &reports,
      .assertionFailed = [](void *context, const TwProgram *, const char *,
                            const char *, int32_t,
                            int32_t) { ++*static_cast<int *>(context); }};
  TestPool pool(3);
  auto fail = [](const TwProgram &program, void *) {
    twAssertFail(&program, "no", "kernel.py", 1, 1);
  };
  EXPECT_EQ(pool.launch({100, 1, 1}, fail, 0, &hooks), TwAssertionFailed);
  EXPECT_EQ(reports, 1);
  EXPECT_EQ(pool.launch({100, 1, 1}, [](const TwProgram &, void *) {}),
            TwSuccess);
}

TEST(DevicePrint, FormatsEachKindOfValue) {
  TwProgram program = {.id = {1, 2, 3}};
  std::array values = {~uint64_t{0}, uint64_t{255},
                       std::bit_cast<uint64_t>(0.5)};
  std::array<char, 64> line = {};
  const char *format = "%3d 0x%04x %f 100%% %s %d";
  size_t length = twFormatPrint(line.data(), line.size(), &program, format,
                                values.data(), 3);
  EXPECT_STREQ(line.data(), "pid (1, 2, 3)  -1 0x00ff 0.500000 100% %s %d");
  EXPECT_EQ(twFormatPrint(line.data(), 4, &program, format, values.data(), 3),
            length);
  EXPECT_STREQ(line.data(), "pid");
}

} // namespace
