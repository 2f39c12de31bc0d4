#include "inference.h"

enum { M = 1200, N = 32 };
half x[M * N], weight[N], want[M * N], got[M * N];
float scales[M];

JOB void plain_norm(half *y, size_t m) {
  for (size_t i = 0; i < m; i++) {
    float sum = 0;
    for (size_t j = 0; j < N; j++)
      sum += (float)x[i * N + j] * (float)x[i * N + j];
    float scale = 1 / sqrtf(sum / N + 1e-6f);
    for (size_t j = 0; j < N; j++)
      y[i * N + j] = (float)x[i * N + j] * scale * (float)weight[j];
  }
}

// One row in each lane, four columns to a strided segment load. An estimate and
// one Newton step give the root to 13 bits, two more than fp16 keeps.
INLINE void find_scales(size_t m) {
  STRIPS(i, m, m4) {
    vfloat32m4_t sum = splat4(0);
#define SQUARE(f)                                                              \
  sum = __riscv_vfwmacc(sum, __riscv_vget_f16m2(v, f),                         \
                        __riscv_vget_f16m2(v, f), vl);
#pragma nounroll
    for (size_t j = 0; j < N; j += 4) {
      vfloat16m2x4_t v =
          __riscv_vlsseg4e16_v_f16m2x4(x + i * N + j, N * sizeof *x, vl);
      FOUR(SQUARE)
    }
    vfloat32m4_t mean =
        __riscv_vfadd(__riscv_vfmul(sum, 1.0f / N, vl), 1e-6f, vl);
    vfloat32m4_t guess = __riscv_vfrsqrt7(mean, vl);
    vfloat32m4_t near_one =
        __riscv_vfmul(__riscv_vfmul(mean, guess, vl), guess, vl);
    vfloat32m4_t step = __riscv_vfnmsac(splat4(1.5f), 0.5f, near_one, vl);
    __riscv_vse32(scales + i, __riscv_vfmul(guess, step, vl), vl);
  }
}

#define SCALE_ROWS(lmul)                                                       \
  {                                                                            \
    vfloat16##lmul##_t gain = __riscv_vle16_v_f16##lmul(weight, N);            \
    _Pragma("unroll 4") for (size_t i = 0; i < m; i++) {                       \
      vfloat16##lmul##_t row = __riscv_vle16_v_f16##lmul(x + i * N, N);        \
      row = __riscv_vfncvt_f(                                                  \
          __riscv_vfmul(__riscv_vfwmul(row, gain, N), scales[i], N), N);       \
      __riscv_vse16(y + i * N, row, N);                                        \
    }                                                                          \
  }

// A row is scaled in the smallest group of registers that holds it.
JOB void rvv_norm(half *y, size_t m) {
  find_scales(m);
  if (__riscv_vlenb() >= 128)
    SCALE_ROWS(mf2)
  else if (__riscv_vlenb() >= 32)
    SCALE_ROWS(m2)
  else
    SCALE_ROWS(m4)
}

int main(int argc, char **argv) {
  fill_half(x, COUNT(x), 2), fill_half(weight, N, 1);
  RUN(plain_norm(want, M), rvv_norm(got, M),
      differ_half(got, want, COUNT(x), 1e-3f, 1e-6f));
}
