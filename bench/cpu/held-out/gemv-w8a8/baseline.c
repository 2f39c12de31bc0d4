#include "inference.h"

enum { N = 128, K = 896 };
int8_t w[N * K], x[K];
int32_t sums[N];
float scale_x[1], scale_w[N], want[N], got[N];

JOB void plain_gemv(float *y, size_t n, size_t k) {
  for (size_t i = 0; i < n; i++) {
    int32_t sum = 0;
    for (size_t p = 0; p < k; p++)
      sum += w[i * k + p] * x[p];
    y[i] = (float)sum * (*scale_x * scale_w[i]);
  }
}

// Four rows share each load of x. Two products may overflow 16 bits, so each
// is added in 32. n is a multiple of 4.
JOB void rvv_gemv(float *y, size_t n, size_t k) {
  size_t all = __riscv_vsetvlmax_e32m4();
  vint32m1_t zero = __riscv_vmv_s_x_i32m1(0, 1);
#define START(r) vint32m4_t s##r = __riscv_vmv_v_x_i32m4(0, all);
#define LOAD(r) vint8m1_t w##r = __riscv_vle8_v_i8m1(w + (i + (r)) * k + p, vl);
#define MUL(r) vint16m2_t p##r = __riscv_vwmul(w##r, part, vl);
#define ADD(r) s##r = __riscv_vwadd_wv_tu(s##r, s##r, p##r, vl);
#define STORE(r)                                                               \
  __riscv_vse32(sums + i + (r), __riscv_vredsum(s##r, zero, all), 1);
  for (size_t i = 0; i < n; i += 4) {
    FOUR(START)
    STRIPS(p, k, m4) {
      vint8m1_t part = __riscv_vle8_v_i8m1(x + p, vl);
      FOUR(LOAD)
      FOUR(MUL)
      FOUR(ADD)
    }
    FOUR(STORE)
  }
  STRIPS(i, n, m4) {
    vfloat32m4_t sum = __riscv_vfcvt_f(__riscv_vle32_v_i32m4(sums + i, vl), vl);
    vfloat32m4_t scale =
        __riscv_vfmul(__riscv_vle32_v_f32m4(scale_w + i, vl), *scale_x, vl);
    __riscv_vse32(y + i, __riscv_vfmul(sum, scale, vl), vl);
  }
}

int main(int argc, char **argv) {
  fill_bytes(w, sizeof w), fill_bytes(x, sizeof x);
  fill(scale_x, 1, 1), fill(scale_w, N, 1);
  RUN(plain_gemv(want, N, K), rvv_gemv(got, N, K),
      differ(got, want, N, 1e-6f, 0));
}
