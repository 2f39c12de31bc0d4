// The two ways in which the runtime's threads wait for each other.

#pragma once

#include "runtime/System.h"

/// A number that threads can wait to see change. Zeroed memory is a valid one.
typedef struct TwSignal {
  atomic_uint value;
  atomic_uint sleepers;
} TwSignal;

/// Returns the value once it differs from `seen`. Spins first, because launches
/// tend to follow each other more quickly than a sleeping thread wakes.
static inline unsigned twAwaitChange(TwSignal *signal, unsigned seen) {
  enum { SpinCount = 100000 };
  for (int spin = 0; spin < SpinCount; ++spin) {
    unsigned value = atomic_load(&signal->value);
    if (value != seen)
      return value;
  }
  atomic_fetch_add(&signal->sleepers, 1);
  while (atomic_load(&signal->value) == seen)
    twSleepOn(&signal->value, seen);
  atomic_fetch_sub(&signal->sleepers, 1);
  return atomic_load(&signal->value);
}

static inline void twAdvance(TwSignal *signal) {
  atomic_fetch_add(&signal->value, 1);
  if (atomic_load(&signal->sleepers) != 0)
    twWakeAll(&signal->value);
}

/// A ticket lock. Zeroed memory is an unlocked one.
typedef struct TwLock {
  atomic_uint nextTicket;
  TwSignal serving;
} TwLock;

static inline void twAcquire(TwLock *lock) {
  unsigned ticket = atomic_fetch_add(&lock->nextTicket, 1);
  unsigned serving = atomic_load(&lock->serving.value);
  while (serving != ticket)
    serving = twAwaitChange(&lock->serving, serving);
}

static inline void twRelease(TwLock *lock) { twAdvance(&lock->serving); }
