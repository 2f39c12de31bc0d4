#include "inference.h"

enum { N = 49152 };
float x[N];
int32_t want[1], got[1];

JOB void plain_argmax(int32_t *y, size_t n) {
  size_t at = 0;
  for (size_t i = 1; i < n; i++)
    at = x[i] > x[at] ? i : at;
  *y = at;
}

INLINE float row_max(const float *x, size_t n) {
  vfloat32m8_t top = splat8(-INFINITY);
  STRIPS(j, n, m8) {
    top = __riscv_vfmax_tu(top, top, __riscv_vle32_v_f32m8(x + j, vl), vl);
  }
  return __riscv_vfmv_f(__riscv_vfredmax(
      top, __riscv_vfmv_s_f_f32m1(-INFINITY, 1), __riscv_vsetvlmax_e32m8()));
}

// The maximum, then its first position, ignoring NaN. Both passes run to the
// end, so that the cost does not depend on the data.
JOB void rvv_argmax(int32_t *y, size_t n) {
  float top = row_max(x, n);
  long at = -1;
  STRIPS(i, n, m8) {
    long first = __riscv_vfirst(
        __riscv_vmfeq(__riscv_vle32_v_f32m8(x + i, vl), top, vl), vl);
    __asm__ volatile("" : "+r"(first));
    if (first >= 0 && at < 0)
      at = i + first;
  }
  *y = at;
}

int main(int argc, char **argv) {
  fill(x, N, 1);
  RUN(plain_argmax(want, N), rvv_argmax(got, N), *got != *want);
}
