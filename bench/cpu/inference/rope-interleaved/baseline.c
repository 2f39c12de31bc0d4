#include "inference.h"

enum { T = 32, H = 8, D = 64 };
float x[T * H * D], cosines[T * D / 2], sines[T * D / 2], want[T * H * D],
    got[T * H * D];

JOB void plain_rope(float *y, size_t tokens) {
  for (size_t t = 0; t < tokens; t++)
    for (size_t h = 0; h < H; h++)
      for (size_t i = 0; i < D / 2; i++) {
        size_t at = (t * H + h) * D + 2 * i;
        float c = cosines[t * D / 2 + i], s = sines[t * D / 2 + i];
        y[at] = x[at] * c - x[at + 1] * s,
        y[at + 1] = x[at] * s + x[at + 1] * c;
      }
}

// Segment loads and stores split and join the pairs.
JOB void rvv_rope(float *y, size_t tokens) {
  for (size_t t = 0; t < tokens; t++)
    STRIPS(i, D / 2, m4) {
      vfloat32m4_t c = __riscv_vle32_v_f32m4(cosines + t * D / 2 + i, vl),
                   s = __riscv_vle32_v_f32m4(sines + t * D / 2 + i, vl);
#pragma nounroll
      for (size_t h = 0; h < H; h++) {
        size_t at = (t * H + h) * D + 2 * i;
        vfloat32m4x2_t pair = __riscv_vlseg2e32_v_f32m4x2(x + at, vl);
        vfloat32m4_t even = __riscv_vget_f32m4(pair, 0),
                     odd = __riscv_vget_f32m4(pair, 1);
        pair = __riscv_vcreate_v_f32m4x2(
            __riscv_vfnmsac(__riscv_vfmul(even, c, vl), odd, s, vl),
            __riscv_vfmacc(__riscv_vfmul(even, s, vl), odd, c, vl));
        __riscv_vsseg2e32(y + at, pair, vl);
      }
    }
}

int main(int argc, char **argv) {
  fill(x, COUNT(x), 1), fill(cosines, COUNT(cosines), 1),
      fill(sines, COUNT(sines), 1);
  RUN(plain_rope(want, T), rvv_rope(got, T),
      differ(got, want, COUNT(x), 1e-5f, 1e-5f));
}
