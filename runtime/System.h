// What the thread pool needs from the system. System.c provides it on a C
// library; a freestanding program brings its own.

#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { TwThreadStackBytes = 8 << 20 };

/// Returns zeroed, page-aligned memory, or null.
void *twAllocatePages(size_t bytes);
void twFreePages(void *pages, size_t bytes);

int32_t twCountCores(void);

typedef struct TwThread TwThread;

/// Returns null on failure.
TwThread *twStartThread(void (*body)(void *), void *argument);
void twJoinThread(TwThread *thread);

/// The calling thread, for twSignalThread. Only OpenMp.c needs it.
TwThread *twGetOwnThread(void);

/// Queues a signal with a value. Only twLaunchCancellable needs it.
void twSignalThread(TwThread *thread, int signal, void *value);

/// Lets another thread run on this core.
void twYieldCore(void);

/// From a clock that never goes back.
uint64_t twGetMilliseconds(void);

/// Sleeps if `word` holds `value`. May return early.
void twSleepOn(atomic_uint *word, unsigned value);
void twWakeAll(atomic_uint *word);

/// Calls `body`, which may leave early through `twEscape(*escape)`.
void twCallWithEscape(void (*body)(void *), void *argument, void **escape);
_Noreturn void twEscape(void *escape);
