#include "inference.h"

enum { PIXELS = 112 * 112 };
uint8_t image[PIXELS * 3];
float mean[3] = {123.675f, 116.28f, 103.53f},
      std[3] = {58.395f, 57.12f, 57.375f};
float want[3 * PIXELS], got[3 * PIXELS];

JOB void plain_normalize(float *y, size_t n) {
  for (size_t c = 0; c < 3; c++)
    for (size_t i = 0; i < n; i++)
      y[c * n + i] = (image[i * 3 + c] - mean[c]) / std[c];
}

#define THREE(step) step(0) step(1) step(2)
#define START(c)                                                               \
  vfloat32m4_t offset##c = splat4(-mean[c]);                                   \
  float scale##c = 1 / std[c];
#define PLANE(c)                                                               \
  {                                                                            \
    vfloat16m2_t value = __riscv_vfwcvt_f(__riscv_vget_u8m1(rgb, c), vl);      \
    vfloat32m4_t centered = __riscv_vfwadd_wv(offset##c, value, vl);           \
    __riscv_vse32(y + (c) * n + i, __riscv_vfmul(centered, scale##c, vl), vl); \
  }

// A byte is exact as a half, and the subtraction widens it the rest of the way.
JOB void rvv_normalize(float *y, size_t n) {
  THREE(START)
  STRIPS(i, n, m4) {
    vuint8m1x3_t rgb = __riscv_vlseg3e8_v_u8m1x3(image + i * 3, vl);
    THREE(PLANE)
  }
}

int main(int argc, char **argv) {
  fill_bytes(image, sizeof image);
  RUN(plain_normalize(want, PIXELS), rvv_normalize(got, PIXELS),
      differ(got, want, COUNT(got), 1e-6f, 1e-6f));
}
