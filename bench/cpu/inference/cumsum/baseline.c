#include "inference.h"

enum { M = 4, N = 4000 };
float x[M * N], want[M * N], got[M * N];

JOB void plain_cumsum(float *y, size_t m, size_t n) {
  for (size_t i = 0; i < m; i++) {
    float sum = 0;
    for (size_t j = 0; j < n; j++)
      y[i * n + j] = sum += x[i * n + j];
  }
}

// Each lane sums eight neighbours; only the lanes' totals are scanned by
// doubling. n is a multiple of 8.
JOB void rvv_cumsum(float *y, size_t m, size_t n) {
  vfloat32m1_t zero = __riscv_vfmv_v_f_f32m1(0, __riscv_vsetvlmax_e32m1());
  for (size_t i = 0; i < m; i++) {
    float carry = 0;
    STRIPS(j, n / 8, m1) {
      vfloat32m1x8_t v = __riscv_vlseg8e32_v_f32m1x8(x + i * n + j * 8, vl);
#define NEXT(f, before)                                                        \
  vfloat32m1_t s##f = __riscv_vfadd(s##before, __riscv_vget_f32m1(v, f), vl)
      vfloat32m1_t s0 = __riscv_vget_f32m1(v, 0);
      NEXT(1, 0);
      NEXT(2, 1);
      NEXT(3, 2);
      NEXT(4, 3);
      NEXT(5, 4);
      NEXT(6, 5);
      NEXT(7, 6);
      vfloat32m1_t base = __riscv_vfslide1up(s7, carry, vl);
      for (size_t step = 1; step < vl; step *= 2)
        base = __riscv_vfadd(base, __riscv_vslideup(zero, base, step, vl), vl);
#define OUT(f) __riscv_vfadd(s##f, base, vl)
      v = __riscv_vcreate_v_f32m1x8(OUT(0), OUT(1), OUT(2), OUT(3), OUT(4),
                                    OUT(5), OUT(6), OUT(7));
      __riscv_vsseg8e32(y + i * n + j * 8, v, vl);
      carry = y[i * n + (j + vl) * 8 - 1];
    }
  }
}

int main(int argc, char **argv) {
  fill(x, M * N, 1);
  RUN(plain_cumsum(want, M, N), rvv_cumsum(got, M, N),
      differ(got, want, M * N, 1e-4f, 1e-3f));
}
