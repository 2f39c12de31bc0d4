#include "inference.h"

enum { B = 2, CLASSES = 21, PIXELS = 1600 };
float x[B * CLASSES * PIXELS];
int64_t want[B * PIXELS], got[B * PIXELS];

JOB void plain_argmax(int64_t *y, size_t classes, size_t pixels) {
  for (size_t b = 0; b < B; b++)
    for (size_t p = 0; p < pixels; p++) {
      const float *in = x + b * classes * pixels + p;
      size_t at = 0;
      for (size_t c = 1; c < classes; c++)
        at = in[c * pixels] > in[at * pixels] ? c : at;
      y[b * pixels + p] = at;
    }
}

// One pixel in each lane, and its class in a byte: there are at most 256. The
// input has no NaN.
JOB void rvv_argmax(int64_t *y, size_t classes, size_t pixels) {
  for (size_t b = 0; b < B; b++)
    STRIPS(p, pixels, m4) {
      const float *in = x + b * classes * pixels + p;
      vfloat32m4_t top = __riscv_vle32_v_f32m4(in, vl);
      vuint8m1_t at = __riscv_vmv_v_x_u8m1(0, vl);
#pragma unroll 4
      for (size_t c = 1; c < classes; c++) {
        vfloat32m4_t next = __riscv_vle32_v_f32m4(in + c * pixels, vl);
        vbool8_t is_higher = __riscv_vmfgt(next, top, vl);
        top = __riscv_vfmax(top, next, vl);
        at = __riscv_vmerge(at, c, is_higher, vl);
      }
      __riscv_vse64(y + b * pixels + p,
                    __riscv_vreinterpret_i64m8(__riscv_vzext_vf8(at, vl)), vl);
    }
}

int main(int argc, char **argv) {
  fill(x, COUNT(x), 4);
  RUN(plain_argmax(want, CLASSES, PIXELS), rvv_argmax(got, CLASSES, PIXELS),
      memcmp(got, want, sizeof got) != 0);
}
