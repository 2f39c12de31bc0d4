#include "runtime/cpu/Kernel.h"

#include "runtime/KernelImage.h"
#include "runtime/Messages.h"
#include "runtime/OpenMp.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace tilewright {
namespace {

/// One pool for each thread count that has been asked for. They last as long as
/// the process.
struct PoolCache {
  bool isInForkedChild = false;
  std::mutex mutex;
  std::map<int32_t, TwPool *> ownPools;
  std::map<int32_t, TwPool *> openMpPools;
};

TwPool *getPool(unsigned threads, bool prefersOpenMp) {
  // A forked child has none of the pools' threads, so it starts afresh. It has
  // none of OpenMP's either, and GCC's library would wait for them for ever.
  static PoolCache *cache = [] {
    pthread_atfork(nullptr, nullptr,
                   [] { cache = new PoolCache{.isInForkedChild = true}; });
    return new PoolCache;
  }();
  bool mayBorrow = prefersOpenMp && threads == 0 && !cache->isInForkedChild;
  int32_t borrowed = mayBorrow ? twCountOpenMpThreads() : 0;
  auto own = static_cast<int32_t>(threads);

  std::scoped_lock lock(cache->mutex);
  TwPool *&pool =
      borrowed > 0 ? cache->openMpPools[borrowed] : cache->ownPools[own];
  if (!pool)
    pool = borrowed > 0 ? twCreateOpenMpPool(borrowed) : twCreatePool(own);
  return pool;
}

/// What the pool's hooks share with the launching thread.
struct RunningLaunch {
  const Launch &launch;
  std::mutex mutex;
  MaybeFailure assertion;
};

void forwardPrint(void *context, const TwProgram *program, const char *format,
                  const uint64_t *values, int32_t count) {
  auto &running = *static_cast<RunningLaunch *>(context);
  std::string line = formatPrint(*program, format, std::span(values, count));
  std::scoped_lock lock(running.mutex);
  running.launch.print(line);
}

void keepAssertion(void *context, const TwProgram *program, const char *message,
                   const char *file, int32_t line, int32_t column) {
  static_cast<RunningLaunch *>(context)->assertion = {
      formatAssertion(*program, message), file, line, column};
}

bool askIfCancelled(void *context) {
  return static_cast<RunningLaunch *>(context)->launch.isCancelled();
}

} // namespace

OrFailure<std::shared_ptr<const TwKernel>>
loadCpuKernel(const KernelImage &image) {
  utsname system = {};
  uname(&system);
  if (std::string machine = std::data(system.machine);
      machine != image.architecture)
    return LaunchFailure{"cannot run " + image.architecture +
                         " code: this machine is " + machine};

  // The file stays open with the library, since dlopen knows it by its path.
  int file = memfd_create("tilewright", MFD_CLOEXEC);
  std::string path = "/proc/self/fd/" + std::to_string(file);
  bool isWritten = write(file, image.code.data(), image.code.size()) ==
                   std::ssize(image.code);
  std::shared_ptr<void> library(isWritten ? dlopen(path.c_str(), RTLD_NOW)
                                          : nullptr,
                                [file](void *handle) {
                                  if (handle)
                                    dlclose(handle);
                                  close(file);
                                });
  void *kernel = library ? dlsym(library.get(), image.entry.c_str()) : nullptr;
  if (!kernel)
    return LaunchFailure{std::string("cannot load the kernel: ") +
                         (isWritten ? dlerror() : std::strerror(errno))};
  return std::shared_ptr<const TwKernel>(library,
                                         static_cast<TwKernel *>(kernel));
}

MaybeFailure checkCpuGrid(const Launch &launch) {
  constexpr int kMostWaiting = TwMaxExtraThreads;
  if (launch.isCooperative && countPrograms(launch.grid) > kMostWaiting)
    return LaunchFailure{"a cooperative grid has at most " +
                         std::to_string(kMostWaiting) + " programs on a CPU"};
  return std::nullopt;
}

MaybeFailure launchOnPool(const TwKernel &kernel, const Launch &launch,
                          unsigned threads, bool prefersOpenMp) {
  if (kernel.argumentCount != launch.slots.size())
    return LaunchFailure{"the binary does not match its signature"};
  if (MaybeFailure failure = checkCpuGrid(launch))
    return failure;
  TwPool *pool = getPool(threads, prefersOpenMp);
  if (!pool)
    return LaunchFailure{"cannot start " + std::to_string(threads) +
                         " threads"};

  RunningLaunch running{launch};
  TwHooks hooks = {&running, forwardPrint, keepAssertion};
  std::array<int32_t, 3> grid{};
  std::ranges::copy(launch.grid, grid.begin());
  const uint64_t *slots = launch.slots.data();
  TwStatus status = launch.isCancelled
                        ? twLaunchCancellable(pool, &kernel, slots, grid.data(),
                                              &hooks, askIfCancelled, &running)
                        : twLaunch(pool, &kernel, slots, grid.data(), &hooks);
  if (running.assertion || status == TwSuccess)
    return running.assertion;
  return LaunchFailure{std::string("cannot launch the kernel: ") +
                       twDescribeStatus(status)};
}

} // namespace tilewright
