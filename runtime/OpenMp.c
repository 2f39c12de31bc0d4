#include "runtime/OpenMp.h"

#include "runtime/Pool.h"

#include <dlfcn.h>
#include <pthread.h>

/// GCC's interface, which the libraries of LLVM and Intel offer too.
static struct {
  void (*runInParallel)(void (*body)(void *), void *argument, unsigned threads,
                        unsigned flags);
  int (*getMaxThreads)(void);
  int (*getThreadNumber)(void);
} library;

static void findLibrary(void) {
  library.runInParallel = dlsym(RTLD_DEFAULT, "GOMP_parallel");
  library.getMaxThreads = dlsym(RTLD_DEFAULT, "omp_get_max_threads");
  library.getThreadNumber = dlsym(RTLD_DEFAULT, "omp_get_thread_num");
}

int32_t twCountOpenMpThreads(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, findLibrary);
  bool isLoaded =
      library.runInParallel && library.getMaxThreads && library.getThreadNumber;
  return isLoaded ? library.getMaxThreads() : 0;
}

static void takePart(void *opaque) {
  TwPool *pool = opaque;
  int number = library.getThreadNumber();
  if (number == 0) {
    twLeadLaunch(pool);
    return;
  }
  TwWorker *worker = &pool->workers[number];
  worker->thread = twGetOwnThread();
  twHelpWithLaunch(worker);
}

static void leadParallelRegion(TwPool *pool) {
  library.runInParallel(takePart, pool, (unsigned)pool->workerCount, 0);
  // Outside the region, OpenMP may end its threads.
  for (int32_t index = 1; index < pool->workerCount; ++index)
    pool->workers[index].thread = NULL;
}

TwPool *twCreateOpenMpPool(int32_t threadCount) {
  TwPool *pool = twAllocatePool(threadCount);
  if (pool)
    pool->leadWithHelpers = leadParallelRegion;
  return pool;
}
