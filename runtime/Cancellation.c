// Ends a launch whose code looks at no flag. A watchdog thread sends a signal
// to the caller of each launch that has run for a while. The handler asks
// whether to go on; if not, it signals the launch's other threads, and each
// jumps out of its kernel. A short launch meets none of this.

#include "runtime/Pool.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>

enum { WatchNanoseconds = 50 * 1000 * 1000 };

typedef struct Watch {
  TwPool *pool;
  bool (*isCancelled)(void *context);
  void *context;
  pthread_t caller;
  /// Whether the watchdog has seen this launch before.
  bool isOld;
  struct Watch *next;
} Watch;

static struct {
  pthread_mutex_t mutex;
  pthread_cond_t hasWork;
  Watch *watches;
  /// Whether a launch has begun since the last round.
  bool isNeeded;
  bool isRunning;
  int signal;
} watchdog = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static _Thread_local Watch *volatile ownWatch;

static void interruptWorker(TwWorker *worker) {
  if (worker->thread)
    twSignalThread(worker->thread, watchdog.signal, worker);
}

static void askCaller(void) {
  const Watch *watch = ownWatch;
  TwPool *pool = watch->pool;
  if (!twIsStopped(pool) && watch->isCancelled(watch->context))
    twStopLaunch(pool, TwCancelled);
  if (!twIsStopped(pool))
    return;
  for (int32_t index = 1; index < pool->workerCount; ++index)
    interruptWorker(&pool->workers[index]);
  for (TwWorker *extra = atomic_load(&pool->extras); extra;
       extra = extra->nextExtra)
    interruptWorker(extra);
}

/// The signal carries a worker, or null for the caller of a launch.
static void handleInterrupt(int signal, siginfo_t *info, void *context) {
  (void)signal;
  (void)context;
  TwWorker *worker = info->si_value.sival_ptr;
  Watch *watch = worker ? NULL : ownWatch;
  if (watch)
    worker = &watch->pool->workers[0];
  if (!worker)
    return;
  if (!atomic_exchange(&worker->isInterruptible, false)) {
    if (watch)
      atomic_store(&watch->pool->missedInterrupt, askCaller);
    return;
  }
  int savedErrno = errno;
  if (watch)
    askCaller();
  errno = savedErrno;
  if (twIsStopped(worker->pool) && worker->escape)
    twEscape(worker->escape);
  atomic_store(&worker->isInterruptible, true);
}

static void *watchLaunches(void *unused) {
  for (;;) {
    nanosleep(&(struct timespec){.tv_nsec = WatchNanoseconds}, NULL);
    pthread_mutex_lock(&watchdog.mutex);
    while (!watchdog.isNeeded && !watchdog.watches)
      pthread_cond_wait(&watchdog.hasWork, &watchdog.mutex);
    watchdog.isNeeded = false;
    for (Watch *watch = watchdog.watches; watch; watch = watch->next) {
      if (watch->isOld)
        pthread_sigqueue(watch->caller, watchdog.signal, (union sigval){0});
      watch->isOld = true;
    }
    pthread_mutex_unlock(&watchdog.mutex);
  }
  return unused;
}

/// A forked child has neither the watchdog nor the other threads' launches.
static void resetWatchdog(void) {
  pthread_mutex_init(&watchdog.mutex, NULL);
  pthread_cond_init(&watchdog.hasWork, NULL);
  watchdog.watches = NULL;
  watchdog.isRunning = false;
}

/// Takes the highest real-time signal that the program does not use.
static bool installHandler(void) {
  // The handler may not return, so it must not leave the signal blocked.
  struct sigaction action = {.sa_sigaction = handleInterrupt,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER};
  for (int signal = SIGRTMAX; signal >= SIGRTMIN; --signal) {
    struct sigaction before;
    if (sigaction(signal, NULL, &before) == 0 && before.sa_handler == SIG_DFL &&
        sigaction(signal, &action, NULL) == 0) {
      watchdog.signal = signal;
      return pthread_atfork(NULL, NULL, resetWatchdog) == 0;
    }
  }
  return false;
}

static bool startWatchdog(void) {
  pthread_t thread;
  return (watchdog.signal != 0 || installHandler()) &&
         pthread_create(&thread, NULL, watchLaunches, NULL) == 0 &&
         pthread_detach(thread) == 0;
}

static bool beginWatch(Watch *watch) {
  pthread_mutex_lock(&watchdog.mutex);
  bool isRunning = watchdog.isRunning || startWatchdog();
  watchdog.isRunning = isRunning;
  if (isRunning) {
    watch->next = watchdog.watches;
    watchdog.watches = watch;
    watchdog.isNeeded = true;
    pthread_cond_signal(&watchdog.hasWork);
  }
  pthread_mutex_unlock(&watchdog.mutex);
  return isRunning;
}

static void endWatch(const Watch *watch) {
  pthread_mutex_lock(&watchdog.mutex);
  Watch **link = &watchdog.watches;
  while (*link && *link != watch)
    link = &(*link)->next;
  if (*link)
    *link = watch->next;
  pthread_mutex_unlock(&watchdog.mutex);
}

TwStatus twLaunchCancellable(TwPool *pool, const TwKernel *kernel,
                             const uint64_t *arguments, const int32_t grid[3],
                             const TwHooks *hooks,
                             bool (*isCancelled)(void *context),
                             void *context) {
  Watch watch = {.pool = pool,
                 .isCancelled = isCancelled,
                 .context = context,
                 .caller = pthread_self()};
  TwStatus status = TwOutOfMemory;
  twAcquire(&pool->turn);
  Watch *outer = ownWatch;
  ownWatch = &watch;
  if (beginWatch(&watch)) {
    status = twLaunchInTurn(pool, kernel, arguments, grid, hooks);
    endWatch(&watch);
  }
  ownWatch = outer;
  twRelease(&pool->turn);
  return status;
}
