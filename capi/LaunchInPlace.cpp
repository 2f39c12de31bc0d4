// Launches native code on the caller's memory, in the caller's process.

#include "backends/common/cpu/Execution/NativeRun.h"
#include "capi/Kernel.h"
#include "capi/Turn.h"
#include "core/support/Cancellation.h"
#include "core/support/Error.h"
#include "runtime/Runtime.h"

#include <mutex>
#include <pthread.h>

using namespace llvm;

namespace tilewright::capi {
namespace {

/// One pool for each thread count that has been asked for. They last as long as
/// the process.
class PoolCache {
public:
  static TwPool *get(uint32_t threads) {
    PoolCache &cache = getInstance();
    std::scoped_lock lock(cache.mutex);
    TwPool *&pool = cache.pools[threads];
    if (!pool)
      pool = twCreatePool(static_cast<int32_t>(threads));
    return pool;
  }

private:
  /// A forked child has none of the pools' threads, so it starts afresh.
  PoolCache() {
    pthread_atfork([] { getInstance().mutex.lock(); },
                   [] { getInstance().mutex.unlock(); },
                   [] {
                     getInstance().pools.clear();
                     getInstance().mutex.unlock();
                   });
  }

  static PoolCache &getInstance() {
    static PoolCache instance;
    return instance;
  }

  std::mutex mutex;
  std::map<uint32_t, TwPool *> pools;
};

/// What the runtime's hooks collect.
struct LaunchMessages {
  raw_ostream &output;
  std::mutex mutex;
  std::optional<Error> assertion;
};

void collectPrint(void *context, const TwProgram *program, const char *format,
                  const uint64_t *values, int32_t count) {
  auto &messages = *static_cast<LaunchMessages *>(context);
  std::string line =
      formatDevicePrint(*program, format, ArrayRef(values, count));
  std::scoped_lock lock(messages.mutex);
  messages.output << line << '\n';
}

void collectAssertion(void *context, const TwProgram *program,
                      const char *message, const char *file, int32_t line,
                      int32_t column) {
  static_cast<LaunchMessages *>(context)->assertion = makeAssertionError(
      *program, message,
      {file, static_cast<unsigned>(line), static_cast<unsigned>(column)});
}

/// A launch in place need not name its allocations, so it has the first byte of
/// each argument. It has its pool too, as a wait for that cannot be cancelled.
Error takeTurnInPlace(Turn &turn, const LaunchRequest &request, TwPool *pool) {
  auto addByte = [&](uintptr_t address) { turn.add({address, address + 1}); };
  addByte(std::bit_cast<uintptr_t>(pool));
  for (auto [parameter, bits] : zip(request.kernel.parameters, request.bits))
    if (parameter.type.isPointer && bits != 0)
      addByte(bits);
  return turn.take();
}

} // namespace

Expected<std::string> launchInPlace(const LaunchRequest &request) {
  const TwKernel *code = request.kernel.loaded.get();
  if (code->argumentCount != request.bits.size())
    return makeError("the binary of '{0}' does not match its signature",
                     request.kernel.name);
  TwPool *pool = PoolCache::get(request.launch.threads);
  if (!pool)
    return makeError("cannot start {0} threads", request.launch.threads);
  Turn turn;
  if (Error error = takeTurnInPlace(turn, request, pool))
    return error;

  LaunchMessages messages{request.output};
  TwHooks hooks = {&messages, collectPrint, collectAssertion};
  std::array<int32_t, 3> grid{};
  copy(request.launch.grid, grid.begin());
  const uint64_t *slots = request.bits.data();
  auto isCancelled = [](void *) { return isLaunchCancelled(); };
  TwStatus status = request.options.isCancelled
                        ? twLaunchCancellable(pool, code, slots, grid.data(),
                                              &hooks, isCancelled, nullptr)
                        : twLaunch(pool, code, slots, grid.data(), &hooks);
  if (messages.assertion)
    return std::move(*messages.assertion);
  if (status != TwSuccess)
    return makeError("cannot launch the kernel: {0}", twDescribeStatus(status));
  return "this machine";
}

} // namespace tilewright::capi
