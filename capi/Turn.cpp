#include "capi/Turn.h"

#include "core/support/Cancellation.h"
#include "core/support/Error.h"

#include "llvm/ADT/STLExtras.h"

#include <condition_variable>
#include <mutex>
#include <pthread.h>

using namespace llvm;

namespace tilewright::capi {
namespace {

struct TakenTurns {
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<const Turn *> turns;
};

TakenTurns &getTakenTurns() {
  // A forked child has none of the other threads' launches, so starts afresh.
  static TakenTurns *taken = [] {
    pthread_atfork(nullptr, nullptr, [] { taken = new TakenTurns; });
    return new TakenTurns;
  }();
  return *taken;
}

} // namespace

bool Turn::conflictsWith(const Turn &other) const {
  for (const AddressRange &mine : ranges)
    for (const AddressRange &theirs : other.ranges)
      if (mine.intersects(theirs))
        return true;
  return pool && pool == other.pool;
}

Error Turn::take() {
  TakenTurns &taken = getTakenTurns();
  // The caller's cancellation check may block, so it runs without the lock.
  while (!isLaunchCancelled()) {
    std::unique_lock lock(taken.mutex);
    auto rival = find_if(
        taken.turns, [&](const Turn *other) { return conflictsWith(*other); });
    if (rival == taken.turns.end()) {
      taken.turns.push_back(this);
      return Error::success();
    }
    if ((*rival)->thread == thread)
      return makeError("cannot launch from inside another launch that uses "
                       "the same memory or threads");
    taken.changed.wait_for(lock, kCancellationInterval);
  }
  return makeCancellationError();
}

Turn::~Turn() {
  TakenTurns &taken = getTakenTurns();
  std::scoped_lock lock(taken.mutex);
  std::erase(taken.turns, this);
  taken.changed.notify_all();
}

} // namespace tilewright::capi
