#include "inference.h"

enum { N = 64, K = 1024 };
_Alignas(16) uint16_t w[N * K], x[K];
float want[N], got[N];

INLINE float widen(uint16_t bits) {
  return __builtin_bit_cast(float, (uint32_t)bits << 16);
}

JOB void plain_gemv(float *y, size_t n, size_t k) {
  for (size_t i = 0; i < n; i++) {
    float sum = 0;
    for (size_t p = 0; p < k; p++)
      sum += widen(w[i * k + p]) * widen(x[p]);
    y[i] = sum;
  }
}

// No bf16 instructions: a zero extension and a shift. n is a multiple of 4.
INLINE vfloat32m4_t load(const uint16_t *p, size_t vl) {
  return __riscv_vreinterpret_f32m4(__riscv_vsll(
      __riscv_vzext_vf2(__riscv_vle16_v_u16m2(p, vl), vl), 16, vl));
}

JOB void rvv_gemv(float *y, size_t n, size_t k) {
#define START(r) vfloat32m4_t s##r = splat4(0);
#define MAC(r)                                                                 \
  s##r = __riscv_vfmacc_tu(s##r, load(w + (i + (r)) * k + p, vl), part, vl);   \
  KEEP_ORDER;
#define STORE(r) y[i + (r)] = sum4(s##r);
  for (size_t i = 0; i < n; i += 4) {
    FOUR(START)
    STRIPS(p, k, m4) {
      vfloat32m4_t part = load(x + p, vl);
      FOUR(MAC)
    }
    FOUR(STORE)
  }
}

int main(int argc, char **argv) {
  for (size_t i = 0; i < N * K; i++)
    x[i % K] = w[i] =
        __builtin_bit_cast(uint32_t, next_random() * 0x1p-31f) >> 16;
  RUN(plain_gemv(want, N, K), rvv_gemv(got, N, K),
      differ(got, want, N, 1e-4f, 1e-3f));
}
