// Threads claim runs of consecutive programs from one counter and run each in
// order. The earliest unfinished program is therefore always running, so a
// program that waits for an earlier one cannot deadlock. One that waits long
// may be waiting for a later one: it releases the rest of its run, and starts
// an extra thread.

#include "runtime/Pool.h"

#include <stdarg.h>

/// Enough runs to even out the load, and few enough to keep the counter cold.
enum { RunsPerThread = 32 };

/// A thread may join a launch only while its gate is open, so a short launch
/// need not wait for threads that are still waking up.
enum { GateOpen = 1, GateThread = 2 };

/// A short wait makes no system call.
enum { PausesPerYield = 1024 };

/// A wait this long, in which no run was claimed, is a stall.
enum { StallMilliseconds = 50 };

static uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

static void allowInterrupts(TwWorker *worker, bool isAllowed) {
  atomic_store(&worker->isInterruptible, isAllowed);
}

static _Noreturn void leaveProgram(TwWorker *worker) {
  allowInterrupts(worker, false);
  twEscape(worker->escape);
}

/// Goes back into the kernel, unless the launch has been stopped meanwhile.
static void resumeProgram(TwWorker *worker) {
  TwPool *pool = worker->pool;
  if (worker == pool->workers && atomic_load(&pool->missedInterrupt))
    atomic_exchange(&pool->missedInterrupt, NULL)();
  if (twIsStopped(pool))
    leaveProgram(worker);
  allowInterrupts(worker, true);
}

/// Runs the programs with linear ids from `next` to the end of the run, a row
/// of the grid at a time, so that the inner loop needs no division.
static void runPrograms(TwWorker *worker, uint64_t next) {
  const TwLaunch *launch = &worker->pool->launch;
  TwEntry *entry = launch->kernel->entry;
  const uint64_t *arguments = launch->arguments;
  void *scratch = worker->scratch;
  TwProgram *program = &worker->program;
  uint64_t width = (uint64_t)launch->grid[0];
  uint64_t height = (uint64_t)launch->grid[1];

  while (next < worker->runEnd) {
    uint64_t row = next / width;
    program->id[1] = (int32_t)(row % height);
    program->id[2] = (int32_t)(row / height);
    for (uint64_t x = next % width; x < width && next < worker->runEnd;
         ++x, ++next) {
      program->id[0] = (int32_t)x;
      entry(arguments, scratch, program);
    }
  }
}

static bool claimReleased(TwWorker *owner, uint64_t *id) {
  uint64_t end = atomic_load(&owner->releasedEnd);
  *id = atomic_load(&owner->nextReleased);
  while (*id < end)
    if (atomic_compare_exchange_weak(&owner->nextReleased, id, *id + 1))
      return true;
  return false;
}

/// After a stall each run is one program. A worker takes what it released
/// itself first, which keeps the earliest unfinished program running.
static bool claimRun(TwWorker *worker, uint64_t *first) {
  TwPool *pool = worker->pool;
  uint64_t length = pool->launch.runLength;
  bool isReleased = false;
  if (atomic_load(&pool->hasStalled)) {
    length = 1;
    isReleased = claimReleased(worker, first);
    for (int32_t index = 0; !isReleased && index < pool->workerCount; ++index)
      isReleased = claimReleased(&pool->workers[index], first);
  }
  if (!isReleased)
    *first = atomic_fetch_add(&pool->nextProgram, length);
  worker->runEnd = smaller(*first + length, pool->launch.programCount);
  return *first < worker->runEnd;
}

static void claimAndRun(void *opaque) {
  TwWorker *worker = opaque;
  for (int axis = 0; axis < 3; ++axis)
    worker->program.count[axis] = worker->pool->launch.grid[axis];
  worker->seenProgress = 0;

  allowInterrupts(worker, true);
  uint64_t first = 0;
  while (!twIsStopped(worker->pool) && claimRun(worker, &first))
    runPrograms(worker, first);
  allowInterrupts(worker, false);
}

static bool joinLaunch(TwPool *pool) {
  unsigned gate = atomic_load(&pool->gate);
  while (gate & GateOpen)
    if (atomic_compare_exchange_weak(&pool->gate, &gate, gate + GateThread))
      return true;
  return false;
}

static void leaveLaunch(TwPool *pool) {
  if (atomic_fetch_sub(&pool->gate, GateThread) == GateThread)
    twAdvance(&pool->finished);
}

static void workAndLeave(void *opaque) {
  TwWorker *worker = opaque;
  twCallWithEscape(claimAndRun, worker, &worker->escape);
  leaveLaunch(worker->pool);
}

void twHelpWithLaunch(TwWorker *worker) {
  if (joinLaunch(worker->pool))
    workAndLeave(worker);
}

void twLeadLaunch(TwPool *pool) {
  unsigned finished = atomic_load(&pool->finished.value);
  TwWorker *caller = &pool->workers[0];
  twCallWithEscape(claimAndRun, caller, &caller->escape);
  atomic_fetch_and(&pool->gate, ~GateOpen);
  if (atomic_fetch_sub(&pool->gate, GateThread) != GateThread) {
    allowInterrupts(caller, true);
    twAwaitChange(&pool->finished, finished);
    allowInterrupts(caller, false);
  }
}

static void leadOwnThreads(TwPool *pool) {
  twAdvance(&pool->started);
  twLeadLaunch(pool);
}

static void serveLaunches(void *opaque) {
  TwWorker *worker = opaque;
  TwPool *pool = worker->pool;
  for (unsigned seen = 0;;) {
    seen = twAwaitChange(&pool->started, seen);
    if (atomic_load(&pool->isEnding))
      return;
    twHelpWithLaunch(worker);
  }
}

static size_t getPoolBytes(int32_t workerCount) {
  return sizeof(TwPool) + ((size_t)workerCount * sizeof(TwWorker));
}

TwPool *twAllocatePool(int32_t workerCount) {
  TwPool *pool = twAllocatePages(getPoolBytes(workerCount));
  if (!pool)
    return NULL;
  pool->workerCount = workerCount;
  for (int32_t index = 0; index < workerCount; ++index)
    pool->workers[index].pool = pool;
  return pool;
}

TwPool *twCreatePool(int32_t threadCount) {
  if (threadCount < 0)
    return NULL;
  int32_t workerCount = threadCount == 0 ? twCountCores() : threadCount;
  TwPool *pool = twAllocatePool(workerCount);
  if (!pool)
    return NULL;
  pool->leadWithHelpers = leadOwnThreads;
  for (int32_t index = 1; index < workerCount; ++index) {
    TwWorker *worker = &pool->workers[index];
    worker->thread = twStartThread(serveLaunches, worker);
    if (!worker->thread) {
      twDestroyPool(pool);
      return NULL;
    }
  }
  return pool;
}

static void retireWorker(TwWorker *worker) {
  if (worker->thread)
    twJoinThread(worker->thread);
  if (worker->scratch)
    twFreePages(worker->scratch, worker->scratchBytes);
}

void twDestroyPool(TwPool *pool) {
  if (!pool)
    return;
  atomic_store(&pool->isEnding, true);
  twAdvance(&pool->started);
  for (int32_t index = 0; index < pool->workerCount; ++index)
    retireWorker(&pool->workers[index]);
  twFreePages(pool, getPoolBytes(pool->workerCount));
}

static bool reserveScratch(TwWorker *worker, size_t bytes) {
  if (bytes <= worker->scratchBytes)
    return true;
  if (worker->scratch)
    twFreePages(worker->scratch, worker->scratchBytes);
  worker->scratch = twAllocatePages(bytes);
  worker->scratchBytes = worker->scratch ? bytes : 0;
  return worker->scratch != NULL;
}

/// The caller is in the launch, so the launch cannot end meanwhile.
static bool startExtraWorker(TwPool *pool) {
  TwWorker *extra = twAllocatePages(sizeof *extra);
  if (!extra)
    return false;
  extra->pool = pool;
  atomic_fetch_add(&pool->gate, GateThread);
  if (reserveScratch(extra, pool->launch.kernel->scratchBytes))
    extra->thread = twStartThread(workAndLeave, extra);
  if (!extra->thread)
    leaveLaunch(pool);

  extra->nextExtra = atomic_load(&pool->extras);
  while (!atomic_compare_exchange_weak(&pool->extras, &extra->nextExtra, extra))
    continue;
  return extra->thread != NULL;
}

static bool hasUnclaimedPrograms(TwPool *pool) {
  for (int32_t index = 0; index < pool->workerCount; ++index)
    if (atomic_load(&pool->workers[index].nextReleased) <
        atomic_load(&pool->workers[index].releasedEnd))
      return true;
  return atomic_load(&pool->nextProgram) < pool->launch.programCount;
}

static uint64_t getLinearId(const TwProgram *program) {
  uint64_t id = 0;
  for (int axis = 2; axis >= 0; --axis)
    id = (id * (uint64_t)program->count[axis]) + (uint64_t)program->id[axis];
  return id;
}

/// Lets a program start that has not, in case `worker` is waiting for it.
static void relieveStall(TwWorker *worker) {
  TwPool *pool = worker->pool;
  atomic_store(&pool->hasStalled, true);
  uint64_t next = getLinearId(&worker->program) + 1;
  if (next < worker->runEnd) {
    atomic_store(&worker->nextReleased, next);
    atomic_store(&worker->releasedEnd, worker->runEnd);
    worker->runEnd = next;
  }
  if (!hasUnclaimedPrograms(pool))
    return;
  if (atomic_fetch_add(&pool->extraCount, 1) >= TwMaxExtraThreads)
    atomic_fetch_sub(&pool->extraCount, 1);
  else if (!startExtraWorker(pool))
    twStopLaunch(pool, TwOutOfMemory);
}

static void forgetStall(TwPool *pool) {
  for (TwWorker *extra = atomic_exchange(&pool->extras, NULL); extra;) {
    TwWorker *next = extra->nextExtra;
    retireWorker(extra);
    twFreePages(extra, sizeof *extra);
    extra = next;
  }
  for (int32_t index = 0; index < pool->workerCount; ++index)
    atomic_store(&pool->workers[index].releasedEnd, 0);
  atomic_store(&pool->extraCount, 0);
  atomic_store(&pool->hasStalled, false);
}

static TwStatus runLaunch(TwPool *pool) {
  TwLaunch *launch = &pool->launch;
  int32_t threads = launch->programCount > 1 ? pool->workerCount : 1;
  for (int32_t index = 0; index < threads; ++index)
    if (!reserveScratch(&pool->workers[index], launch->kernel->scratchBytes))
      return TwOutOfMemory;

  uint64_t runCount = threads == 1 ? 1 : (uint64_t)threads * RunsPerThread;
  launch->runLength = (launch->programCount + runCount - 1) / runCount;
  atomic_store(&pool->nextProgram, 0);
  atomic_store(&pool->status, TwSuccess);
  atomic_store(&pool->missedInterrupt, NULL);

  // The caller counts as a thread, so only the last to leave empties the gate.
  atomic_store(&pool->gate, GateThread + (threads > 1 ? GateOpen : 0));
  if (threads > 1)
    pool->leadWithHelpers(pool);
  else
    twLeadLaunch(pool);
  if (atomic_load(&pool->hasStalled))
    forgetStall(pool);
  return atomic_load(&pool->status);
}

TwStatus twLaunchInTurn(TwPool *pool, const TwKernel *kernel,
                        const uint64_t *arguments, const int32_t grid[3],
                        const TwHooks *hooks) {
  if (kernel->abiVersion != TwAbiVersion)
    return TwWrongAbiVersion;
  int64_t programCount = 0;
  if (grid[0] < 0 || grid[1] < 0 || grid[2] < 0 ||
      __builtin_mul_overflow((int64_t)grid[0] * grid[1], (int64_t)grid[2],
                             &programCount))
    return TwInvalidGrid;
  pool->launch = (TwLaunch){.kernel = kernel,
                            .arguments = arguments,
                            .hooks = hooks,
                            .grid = {grid[0], grid[1], grid[2]},
                            .programCount = (uint64_t)programCount};
  return runLaunch(pool);
}

TwStatus twLaunch(TwPool *pool, const TwKernel *kernel,
                  const uint64_t *arguments, const int32_t grid[3],
                  const TwHooks *hooks) {
  twAcquire(&pool->turn);
  TwStatus status = twLaunchInTurn(pool, kernel, arguments, grid, hooks);
  twRelease(&pool->turn);
  return status;
}

const char *twDescribeStatus(TwStatus status) {
  switch (status) {
  case TwSuccess:
    return "success";
  case TwWrongAbiVersion:
    return "the kernel was compiled for another version of the runtime";
  case TwInvalidGrid:
    return "the grid has a negative size or too many programs";
  case TwOutOfMemory:
    return "there is not enough memory for the kernel's tiles or threads";
  case TwAssertionFailed:
    return "an assertion failed";
  case TwBrokenPromise:
    return "an argument is not the multiple that the kernel was promised";
  case TwCancelled:
    return "the launch was cancelled";
  }
  return "unknown status";
}

void twPause(const TwProgram *program) {
  TwWorker *worker = (TwWorker *)program;
  TwPool *pool = worker->pool;
  if (++worker->pauses % PausesPerYield != 0)
    return;
  allowInterrupts(worker, false);
  twYieldCore();
  uint64_t now = twGetMilliseconds();
  // It grows when a run is claimed, and when this worker moves on in its own.
  uint64_t progress = atomic_load(&pool->nextProgram) + getLinearId(program);
  if (progress != worker->seenProgress) {
    worker->seenProgress = progress;
    worker->seenMilliseconds = now;
  } else if (now - worker->seenMilliseconds >= StallMilliseconds) {
    worker->seenMilliseconds = now;
    relieveStall(worker);
  }
  resumeProgram(worker);
}

void twPrint(const TwProgram *program, const char *format, int32_t count, ...) {
  TwWorker *worker = (TwWorker *)program;
  const TwHooks *hooks = worker->pool->launch.hooks;
  if (!hooks || !hooks->print)
    return;
  uint64_t values[TwMaxPrintValues];
  int32_t taken = 0;
  va_list rest;
  va_start(rest, count);
  for (; taken < count && taken < TwMaxPrintValues; ++taken)
    values[taken] = va_arg(rest, uint64_t);
  va_end(rest);
  allowInterrupts(worker, false);
  hooks->print(hooks->context, program, format, values, taken);
  resumeProgram(worker);
}

void twAssertFail(const TwProgram *program, const char *message,
                  const char *file, int32_t line, int32_t column) {
  TwWorker *worker = (TwWorker *)program;
  const TwHooks *hooks = worker->pool->launch.hooks;
  allowInterrupts(worker, false);
  if (twStopLaunch(worker->pool, TwAssertionFailed) && hooks &&
      hooks->assertionFailed)
    hooks->assertionFailed(hooks->context, program, message, file, line,
                           column);
  leaveProgram(worker);
}
