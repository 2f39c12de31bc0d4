#include "runtime/cpu/Kernel.h"

#include <gtest/gtest.h>

#include <bit>
#include <future>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace tilewright {
namespace {

/// Runs `body` as a kernel's only program. Returns whether that succeeded.
bool launchFunction(const std::function<void()> &body) {
  auto entry = [](const uint64_t *arguments, void *, const TwProgram *) {
    (*std::bit_cast<const std::function<void()> *>(arguments[0]))();
  };
  TwKernel kernel = {TwAbiVersion, 1, 0, entry};
  Launch launch{.slots = {std::bit_cast<uint64_t>(&body)}};
  return !launchOnPool(kernel, launch, /*threads=*/2);
}

TEST(LaunchOnPool, WorksInAChildThatWasForkedDuringALaunch) {
  std::promise<void> hasStarted;
  std::promise<void> mayEnd;
  std::jthread launcher([&] {
    EXPECT_TRUE(launchFunction([&] {
      hasStarted.set_value();
      mayEnd.get_future().wait();
    }));
  });
  hasStarted.get_future().wait();

  pid_t child = fork();
  if (child == 0) {
    // A wait for the parent's pool would never end.
    constexpr unsigned kPatienceSeconds = 60;
    alarm(kPatienceSeconds);
    _exit(launchFunction([] {}) ? 0 : 1);
  }
  mayEnd.set_value();
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(launchFunction([] {}));
}

} // namespace
} // namespace tilewright
