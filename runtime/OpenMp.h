// A pool that has no threads of its own, and borrows OpenMP's for each launch.
//
// OpenMP's idle threads spin for milliseconds. In a program that alternates
// between parallel regions and launches, a second set of threads would have to
// wake up each time, and then compete with those for the cores.

#pragma once

#include "runtime/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The size of this thread's next parallel region, or 0 if the process has not
/// loaded an OpenMP library.
int32_t twCountOpenMpThreads(void);

/// As twCreatePool, for a count that twCountOpenMpThreads gave.
TwPool *twCreateOpenMpPool(int32_t threadCount);

#ifdef __cplusplus
}
#endif
