#include "inference.h"

enum { C = 4, H = 56, W = 56 };
float x[C * H * W], taps[C * 9], want[C * H * W], got[C * H * W];

JOB void plain_depthwise(float *y, long h, long w) {
  for (long c = 0; c < C; c++)
    for (long i = 0; i < h; i++)
      for (long j = 0; j < w; j++) {
        float sum = 0;
        for (long t = 0; t < 9; t++) {
          long row = i + t / 3 - 1, col = j + t % 3 - 1;
          if (row >= 0 && row < h && col >= 0 && col < w)
            sum += x[(c * h + row) * w + col] * taps[c * 9 + t];
        }
        y[(c * h + i) * w + j] = sum;
      }
}

// Walks down a strip of columns. Each input row is loaded once, slid both ways,
// and added to three output rows.
JOB void rvv_depthwise(float *y, size_t h, size_t w) {
  for (size_t c = 0; c < C; c++) {
    float t[9];
    for (int i = 0; i < 9; i++)
      t[i] = taps[c * 9 + i];
    STRIPS(j, w, m4) {
      const float *in = x + c * h * w + j;
      float *out = y + c * h * w + j;
      vfloat32m4_t above = splat4(0), here = above;
#define ADD(acc, r)                                                            \
  __riscv_vfmacc(__riscv_vfmacc(acc, t[(r) * 3], left, vl), t[(r) * 3 + 2],    \
                 right, vl)
#pragma unroll 2
      for (size_t i = 0; i < h; i++, in += w) {
        vfloat32m4_t middle = __riscv_vle32_v_f32m4(in, vl);
        vfloat32m4_t left = __riscv_vfslide1up(middle, j ? in[-1] : 0, vl);
        vfloat32m4_t right =
            __riscv_vfslide1down(middle, j + vl < w ? in[vl] : 0, vl);
        if (i)
          __riscv_vse32(out, ADD(__riscv_vfmacc(above, t[7], middle, vl), 2),
                        vl),
              out += w;
        above = ADD(__riscv_vfmacc(here, t[4], middle, vl), 1);
        here = ADD(__riscv_vfmul(middle, t[1], vl), 0);
        KEEP_ORDER;
      }
      __riscv_vse32(out, above, vl);
    }
  }
}

int main(int argc, char **argv) {
  fill(x, COUNT(x), 1), fill(taps, COUNT(taps), 1);
  RUN(plain_depthwise(want, H, W), rvv_depthwise(got, H, W),
      differ(got, want, COUNT(x), 1e-5f, 1e-5f));
}
