#include "inference.h"

enum { M = 4, N = 256, K = 320 };
half x[M * K], w[K * N], bias[N], want[M * N], got[M * N];

JOB void plain_linear(half *y, size_t n, size_t k) {
  for (size_t i = 0; i < M; i++)
    for (size_t j = 0; j < n; j++) {
      float sum = bias[j];
      for (size_t p = 0; p < k; p++)
        sum += (float)x[i * k + p] * (float)w[p * n + j];
      y[i * n + j] = fmaxf(sum, 0);
    }
}

#define START(r)                                                               \
  const half *x##r = x + (r) * k;                                              \
  vfloat32m4_t sum##r = start;
#define MAC(r) sum##r = __riscv_vfwmacc(sum##r, x##r[at], row, vl);
#define STEP(u)                                                                \
  {                                                                            \
    int at = u;                                                                \
    vfloat16m2_t row = __riscv_vle16_v_f16m2(weights, vl);                     \
    weights += n;                                                              \
    FOUR(MAC)                                                                  \
  }
#define NEXT(d) x0 += (d), x1 += (d), x2 += (d), x3 += (d)
#define STORE(r)                                                               \
  __riscv_vse16(y + (r) * n + j,                                               \
                __riscv_vfmax(__riscv_vfncvt_f(sum##r, vl), 0, vl), vl);

// There are four rows. Each weight is loaded once, and widened by the product.
JOB void rvv_linear(half *y, size_t n, size_t k) {
  STRIPS(j, n, m4) {
    const half *weights = w + j;
    vfloat32m4_t start =
        __riscv_vfwcvt_f(__riscv_vle16_v_f16m2(bias + j, vl), vl);
    FOUR(START)
    K_LOOP(k, STEP, NEXT)
    FOUR(STORE)
  }
}

int main(int argc, char **argv) {
  fill_half(x, COUNT(x), 1), fill_half(w, COUNT(w), 1), fill_half(bias, N, 1);
  RUN(plain_linear(want, N, K), rvv_linear(got, N, K),
      differ_half(got, want, COUNT(got), 1e-3f, 1e-4f));
}
