// Launches on the caller's host memory: in place where the device checks every
// access itself, and otherwise on copies.

#include "capi/Allocation.h"
#include "capi/Turn.h"
#include "core/support/Cancellation.h"
#include "runtime/WriteJournal.h"

#include <deque>

using namespace llvm;

namespace tilewright::capi {

/// A device aligns the start of each buffer, and protects it as a whole.
static bool suitsLaunchInPlace(const Allocation &allocation,
                               const BufferRef &buffer) {
  return (buffer.address || allocation.range.start() % buffer.alignment == 0) &&
         (allocation.isReadOnly() || allocation.isWritable());
}

static Error runInPlace(Launch launch, RunLaunch run, Results results) {
  std::deque<WriteJournal> journals;
  for (BufferRef &buffer : launch.buffers)
    buffer.journal = &journals.emplace_back(buffer.bytes);
  Error error = run(launch);
  if (error || results == Results::Discard)
    for (const WriteJournal &journal : journals)
      journal.restore();
  return error;
}

Error runOnHostMemory(const LaunchRequest &request, Launch launch,
                      bool checksInPlace, RunLaunch run, Results results) {
  std::vector<Allocation> allocations = findAllocations(request);
  Turn turn;
  bool isInPlace = checksInPlace;
  for (const Allocation &allocation : allocations) {
    Expected<BufferRef> buffer = describeBuffer(request, allocation);
    if (!buffer)
      return buffer.takeError();
    isInPlace &= suitsLaunchInPlace(allocation, *buffer);
    launch.buffers.push_back(std::move(*buffer));
    turn.add(allocation.range);
  }
  if (Error error = turn.take())
    return error;

  auto runUnlessCancelled = [&](const Launch &ready) -> Error {
    if (Error error = run(ready))
      return error;
    return isLaunchCancelled() ? makeCancellationError() : Error::success();
  };
  if (isInPlace)
    return runInPlace(std::move(launch), runUnlessCancelled, results);
  return runOnCopies(allocations, std::move(launch), runUnlessCancelled,
                     results, request);
}

} // namespace tilewright::capi
