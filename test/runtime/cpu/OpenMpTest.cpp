#include "runtime/cpu/Kernel.h"

#include <gtest/gtest.h>

#include <atomic>
#include <bit>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tilewright {
namespace {

constexpr int kThreads = 3;

/// Loads GCC's library, as PyTorch does.
class OpenMpPool : public testing::Test {
protected:
  void SetUp() override {
    void *library = dlopen("libgomp.so.1", RTLD_NOW | RTLD_GLOBAL);
    ASSERT_NE(library, nullptr) << dlerror();
    reinterpret_cast<void (*)(int)>(dlsym(library, "omp_set_num_threads"))(
        kThreads);
    getThreadNumber =
        reinterpret_cast<int (*)()>(dlsym(library, "omp_get_thread_num"));
  }

  static MaybeFailure launch(const std::function<void()> &program,
                             unsigned threads = 0,
                             bool (*isCancelled)() = nullptr) {
    auto entry = [](const uint64_t *arguments, void *, const TwProgram *) {
      (*std::bit_cast<const std::function<void()> *>(arguments[0]))();
    };
    Launch launch{.grid = {kThreads, 1, 1},
                  .slots = {std::bit_cast<uint64_t>(&program)}};
    launch.isCancelled = isCancelled;
    return launchOnPool({TwAbiVersion, 1, 0, entry}, launch, threads,
                        /*prefersOpenMp=*/true);
  }

  /// Has a bit for OpenMP's number of each program's thread. The programs wait
  /// for each other, so no thread runs two.
  unsigned findThreadNumbers(unsigned threads) const {
    std::atomic<unsigned> numbers = 0;
    std::atomic<int> started = 0;
    auto program = [&] {
      numbers |= 1U << getThreadNumber();
      for (++started; started < kThreads;)
        sched_yield();
    };
    EXPECT_FALSE(launch(program, threads));
    return numbers;
  }

  int (*getThreadNumber)() = nullptr;
};

TEST_F(OpenMpPool, RunsOnEveryThreadOfTheTeam) {
  EXPECT_EQ(findThreadNumbers(0), 0b111U);
}

TEST_F(OpenMpPool, IsNotUsedForAGivenNumberOfThreads) {
  EXPECT_EQ(findThreadNumbers(kThreads), 0b1U);
}

TEST_F(OpenMpPool, CancellingReachesTheBorrowedThreads) {
  static std::atomic<int> started = 0;
  auto runForEver = [] {
    for (++started; started > 0;)
      continue;
  };
  EXPECT_TRUE(launch(runForEver, 0, [] { return started == kThreads; }));
  EXPECT_EQ(findThreadNumbers(0), 0b111U);
}

TEST_F(OpenMpPool, IsNotUsedInAForkedChild) {
  ASSERT_EQ(findThreadNumbers(0), 0b111U);
  pid_t child = fork();
  if (child == 0) {
    // A wait for the parent's team would never end.
    constexpr unsigned kPatienceSeconds = 60;
    alarm(kPatienceSeconds);
    _exit(launch([] {}) ? 1 : 0);
  }
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

} // namespace
} // namespace tilewright
