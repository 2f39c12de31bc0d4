#include "backends/riscv/Runner/Cores.h"

#include "backends/riscv/Runner/SystemCall.h"
#include "runtime/System.h"

enum { MostCores = 1024, CoresPerWord = 64 };

typedef struct CoreSet {
  uint64_t words[MostCores / CoresPerWord];
} CoreSet;

/// The cores that threads take in turn. There are none unless they are pinned.
static int32_t pinnedCores[MostCores];
static int32_t pinnedCoreCount;
static atomic_uint placedThreads;

static int32_t listAllowedCores(int32_t cores[MostCores]) {
  CoreSet set = {{0}};
  SYSTEM_CALL(SysSchedGetAffinity, 0, sizeof set, (long)&set);
  int32_t count = 0;
  for (int32_t core = 0; core < MostCores; ++core)
    if ((set.words[core / CoresPerWord] >> (core % CoresPerWord)) & 1)
      cores[count++] = core;
  return count;
}

int32_t twCountCores(void) {
  // Linux would tell a pinned thread only of its own core.
  if (pinnedCoreCount > 0)
    return pinnedCoreCount;
  int32_t cores[MostCores];
  int32_t count = listAllowedCores(cores);
  return count > 0 ? count : 1;
}

void twPinThreads(void) {
  enum { ThisThread = 0 };
  pinnedCoreCount = listAllowedCores(pinnedCores);
  twPlaceThread(ThisThread);
}

void twPlaceThread(long thread) {
  if (pinnedCoreCount == 0)
    return;
  unsigned turn = atomic_fetch_add(&placedThreads, 1);
  int32_t core = pinnedCores[turn % (unsigned)pinnedCoreCount];
  CoreSet set = {{0}};
  set.words[core / CoresPerWord] = (uint64_t)1 << (core % CoresPerWord);
  SYSTEM_CALL(SysSchedSetAffinity, thread, sizeof set, (long)&set);
}
