#include "inference.h"

enum { M = 64, N = 64, K = 256 };
half a[M * K], b[K * N], want[M * N], got[M * N];

JOB void plain_gemm(const half *a, const half *b, half *c, size_t m, size_t n,
                    size_t k) {
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < n; j++) {
      float sum = 0;
      for (size_t p = 0; p < k; p++)
        sum += (float)a[i * k + p] * (float)b[p * n + j];
      c[i * n + j] = sum;
    }
}

// vfwmacc.vf reads both operands as fp16, and sums in fp32.
INLINE void panel(int rows, const half *a, const half *b, half *c, size_t n,
                  size_t k) {
  STRIPS(j, n, m4) {
    const half *bp = b + j;
#define START(r)                                                               \
  const half *a##r = a + existing_row(r, rows) * k;                            \
  vfloat32m4_t c##r = __riscv_vfmv_v_f_f32m4(0, vl);
#define MAC(r)                                                                 \
  if ((r) < rows)                                                              \
    c##r = __riscv_vfwmacc(c##r, a##r[at], row_b, vl);
#define STEP(u)                                                                \
  {                                                                            \
    int at = u;                                                                \
    vfloat16m2_t row_b = __riscv_vle16_v_f16m2(bp, vl);                        \
    bp += n;                                                                   \
    SEVEN(MAC)                                                                 \
  }
#define STORE(r)                                                               \
  if ((r) < rows)                                                              \
    __riscv_vse16(c + (r) * n + j, __riscv_vfncvt_f(c##r, vl), vl);
    SEVEN(START)
    K_LOOP(k, STEP, ADVANCE)
    SEVEN(STORE)
  }
}

JOB void rvv_gemm16(const half *a, const half *b, half *c, size_t m, size_t n,
                    size_t k) {
#define PANEL(rows, i) panel(rows, a + (i) * k, b, c + (i) * n, n, k)
  PANELS(m, PANEL);
}

static size_t wrong(void) {
  size_t bad = 0;
  for (size_t i = 0; i < M * N; i++)
    bad += !(fabsf((float)got[i] - want[i]) <= 1e-3f + 2e-3f * fabsf(want[i]));
  return bad;
}

int main(int argc, char **argv) {
  fill_half(a, M * K, 1), fill_half(b, K * N, 1);
  RUN(plain_gemm(a, b, want, M, N, K), rvv_gemm16(a, b, got, M, N, K), wrong());
}
