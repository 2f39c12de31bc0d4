#include "inference.h"

enum { M = 1024, N = 8 };
float x[M * N], want[M * N], got[M * N];

JOB void plain_softmax(float *y, size_t m) {
  for (size_t i = 0; i < m; i++)
    loops_softmax(x + i * N, y + i * N, N);
}

// One row in each lane, by a segment load. exp runs on four columns at a time.
JOB void rvv_softmax(float *y, size_t m) {
  size_t all = __riscv_vsetvlmax_e32m4();
  STRIPS(i, m, m1) {
    vfloat32m1x8_t v = __riscv_vlseg8e32_v_f32m1x8(x + i * N, vl);
#define X(f) __riscv_vget_f32m1(v, f)
#define TREE(op, V)                                                            \
  op(op(op(V(0), V(1), vl), op(V(2), V(3), vl), vl),                           \
     op(op(V(4), V(5), vl), op(V(6), V(7), vl), vl), vl)
    vfloat32m1_t top = TREE(__riscv_vfmax, X);
#define LESS(f) __riscv_vfsub(X(f), top, vl)
    vfloat32m4_t low = exp4(
        __riscv_vcreate_v_f32m1_f32m4(LESS(0), LESS(1), LESS(2), LESS(3)), all);
    vfloat32m4_t high = exp4(
        __riscv_vcreate_v_f32m1_f32m4(LESS(4), LESS(5), LESS(6), LESS(7)), all);
#define E(f) __riscv_vget_f32m1((f) < 4 ? low : high, (f) % 4)
    vfloat32m1_t scale = __riscv_vfrdiv(TREE(__riscv_vfadd, E), 1.0f, vl);
#define OUT(f) __riscv_vfmul(E(f), scale, vl)
    __riscv_vsseg8e32(y + i * N,
                      __riscv_vcreate_v_f32m1x8(OUT(0), OUT(1), OUT(2), OUT(3),
                                                OUT(4), OUT(5), OUT(6), OUT(7)),
                      vl);
  }
}

int main(int argc, char **argv) {
  fill(x, M * N, 4);
  RUN(plain_softmax(want, M), rvv_softmax(got, M),
      differ(got, want, M * N, 1e-5f, 1e-7f));
}
