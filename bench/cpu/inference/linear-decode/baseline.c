#include "inference.h"

enum { M = 1, N = 64, K = 1024 };
float a[M * K], b[N * K], want[M * N], got[M * N];

JOB void plain_nt(const float *a, const float *b, float *c, size_t m, size_t n,
                  size_t k) {
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < n; j++) {
      float sum = 0;
      for (size_t p = 0; p < k; p++)
        sum += a[i * k + p] * b[j * k + p];
      c[i * n + j] = sum;
    }
}

// With few rows, vectorize along K, where both operands are contiguous. n is a
// multiple of 4.
JOB void rvv_nt(const float *a, const float *b, float *c, size_t m, size_t n,
                size_t k) {
#define START(r) vfloat32m4_t s##r = splat4(0);
#define MAC(r)                                                                 \
  s##r = __riscv_vfmacc_tu(                                                    \
      s##r, __riscv_vle32_v_f32m4(b + (j + (r)) * k + p, vl), x, vl);          \
  KEEP_ORDER;
#define STORE(r) c[i * n + j + (r)] = sum4(s##r);
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < n; j += 4) {
      FOUR(START)
      STRIPS(p, k, m4) {
        vfloat32m4_t x = __riscv_vle32_v_f32m4(a + i * k + p, vl);
        FOUR(MAC)
      }
      FOUR(STORE)
    }
}

int main(int argc, char **argv) {
  fill(a, M * K, 1), fill(b, N * K, 1);
  RUN(plain_nt(a, b, want, M, N, K), rvv_nt(a, b, got, M, N, K),
      differ(got, want, M * N, 1e-4f, 1e-3f));
}
