// What the baselines of this set need beyond bench.h. They know their sizes, as
// each one's comment says.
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
