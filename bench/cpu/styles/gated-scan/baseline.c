#include "inference.h"

enum { T = 250, D = 128 };
float gate[T * D], x[T * D], want[T * D], got[T * D];

JOB void plain_scan(float *h, size_t steps, size_t d) {
  for (size_t j = 0; j < d; j++) {
    float state = 0;
    for (size_t t = 0; t < steps; t++)
      h[t * d + j] = state = gate[t * d + j] * state + x[t * d + j];
  }
}

// One channel in each lane. The state stays in registers.
JOB void rvv_scan(float *h, size_t steps, size_t d) {
  STRIPS(j, d, m8) {
    vfloat32m8_t state = __riscv_vfmv_v_f_f32m8(0, vl);
    for (size_t at = j; at < steps * d; at += d) {
      state = __riscv_vfmadd(state, __riscv_vle32_v_f32m8(gate + at, vl),
                             __riscv_vle32_v_f32m8(x + at, vl), vl);
      __riscv_vse32(h + at, state, vl);
    }
  }
}

int main(int argc, char **argv) {
  fill(gate, COUNT(gate), 1), fill(x, COUNT(x), 1);
  RUN(plain_scan(want, T, D), rvv_scan(got, T, D),
      differ(got, want, COUNT(got), 1e-5f, 1e-6f));
}
