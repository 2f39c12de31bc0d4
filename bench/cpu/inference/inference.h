// What the baselines of inference/, styles/ and held-out/ need beyond bench.h.
// They know their sizes, as each one's comment says.
#pragma once
#include "bench.h"

typedef _Float16 half;

#define FOUR(step) step(0) step(1) step(2) step(3)

static inline void fill_half(half *x, size_t n, float bound) {
  for (size_t i = 0; i < n; i++)
    x[i] = next_random() * 0x1p-31f * bound;
}

static inline void fill_bytes(void *x, size_t n) {
  for (size_t i = 0; i < n; i++)
    ((uint8_t *)x)[i] = next_random() >> 24;
}

static inline size_t differ_half(const half *got, const half *want, size_t n,
                                 float rtol, float atol) {
  size_t bad = 0;
  for (size_t i = 0; i < n; i++)
    bad += differ(&(float){got[i]}, &(float){want[i]}, 1, rtol, atol);
  return bad;
}
