// The inside of a pool, which Pool.c, Cancellation.c and OpenMp.c share.

#pragma once

#include "runtime/Runtime.h"
#include "runtime/Signal.h"

typedef struct TwWorker TwWorker;

/// Aligned so that no two threads write to one cache line.
struct TwWorker {
  /// First, so that the hooks can get from a program to its worker.
  _Alignas(128) TwProgram program;
  TwPool *pool;
  TwThread *_Atomic thread;
  void *scratch;
  size_t scratchBytes;
  void *escape;
  /// Set while the thread holds no lock and is in no call to the C library, so
  /// that a signal handler may do anything, and may leave through `escape`.
  atomic_bool isInterruptible;

  /// The linear id at which the present run ends.
  uint64_t runEnd;
  /// The rest of a run, given up while one of its programs waited.
  _Atomic uint64_t nextReleased;
  _Atomic uint64_t releasedEnd;

  /// For twPause: its calls, and the last progress that it saw, and when.
  uint32_t pauses;
  uint64_t seenProgress;
  uint64_t seenMilliseconds;

  TwWorker *nextExtra;
};

typedef struct TwLaunch {
  const TwKernel *kernel;
  const uint64_t *arguments;
  const TwHooks *hooks;
  int32_t grid[3];
  uint64_t programCount;
  uint64_t runLength;
} TwLaunch;

struct TwPool {
  TwLock turn;
  TwLaunch launch;
  TwSignal started;
  TwSignal finished;
  /// GateOpen, plus GateThread for each thread that has joined the launch.
  atomic_uint gate;
  atomic_bool isEnding;
  /// TwSuccess until something stops the launch.
  _Atomic TwStatus status;
  _Atomic uint64_t nextProgram;

  /// Whether a program of this launch has waited long for another.
  atomic_bool hasStalled;
  /// The workers that were added for this launch alone.
  TwWorker *_Atomic extras;
  atomic_int extraCount;

  /// A signal that finds the caller busy in the runtime leaves this for it.
  void (*_Atomic missedInterrupt)(void);

  /// Calls twLeadLaunch, and has the other workers call twHelpWithLaunch.
  void (*leadWithHelpers)(TwPool *pool);

  int32_t workerCount;
  /// Worker 0 is the thread that calls twLaunch.
  TwWorker workers[];
};

/// A pool whose workers have no threads yet. Returns null on failure.
TwPool *twAllocatePool(int32_t workerCount);

/// The caller's part of a launch. Returns when all the programs have ended.
void twLeadLaunch(TwPool *pool);

/// Another worker's part, which is nothing if it comes too late.
void twHelpWithLaunch(TwWorker *worker);

/// twLaunch, for a caller that has acquired `pool->turn`.
TwStatus twLaunchInTurn(TwPool *pool, const TwKernel *kernel,
                        const uint64_t *arguments, const int32_t grid[3],
                        const TwHooks *hooks);

/// Returns whether this was the first reason to stop.
static inline bool twStopLaunch(TwPool *pool, TwStatus reason) {
  TwStatus running = TwSuccess;
  return atomic_compare_exchange_strong(&pool->status, &running, reason);
}

static inline bool twIsStopped(TwPool *pool) {
  return atomic_load(&pool->status) != TwSuccess;
}
