#include "bench.h"

enum { M = 16, N = 4096 };
float x[M * N], w[N], want[M * N], got[M * N];

JOB void plain_rmsnorm(const float *restrict x, const float *restrict w,
                       float *restrict y, size_t m, size_t n, float eps) {
  for (size_t i = 0; i < m; i++, x += n, y += n) {
    float squares = 0;
    for (size_t j = 0; j < n; j++)
      squares += x[j] * x[j];
    float rstd = 1 / sqrtf(squares / n + eps);
    for (size_t j = 0; j < n; j++)
      y[j] = x[j] * rstd * w[j];
  }
}

#ifdef __riscv_vector
// The squares stay in one register group, which is reduced once for each row.
JOB void rvv_rmsnorm(const float *x, const float *w, float *y, size_t m,
                     size_t n, float eps) {
  for (size_t i = 0; i < m; i++, x += n, y += n) {
    vfloat32m8_t squares = splat8(0);
    STRIPS(j, n, m8) {
      vfloat32m8_t v = __riscv_vle32_v_f32m8(x + j, vl);
      squares = __riscv_vfmacc_tu(squares, v, v, vl);
    }
    float rstd = 1 / sqrtf(sum8(squares) / n + eps);
    STRIPS(j, n, m8) {
      vfloat32m8_t v = __riscv_vle32_v_f32m8(x + j, vl);
      vfloat32m8_t weight = __riscv_vle32_v_f32m8(w + j, vl);
      v = __riscv_vfmul(__riscv_vfmul(v, rstd, vl), weight, vl);
      __riscv_vse32(y + j, v, vl);
    }
  }
}
#endif

int main(int argc, char **argv) {
  fill(x, M * N, 2), fill(w, N, 2);
  RUN(plain_rmsnorm(x, w, want, M, N, 1e-5f),
      rvv_rmsnorm(x, w, got, M, N, 1e-5f),
      differ(got, want, M * N, 1e-5f, 1e-5f));
}
