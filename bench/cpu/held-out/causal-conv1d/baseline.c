#include "inference.h"

enum { B = 2, T = 60, D = 384, TAPS = 4 };
half x[B * T * D], w[D * TAPS], bias[D], want[B * T * D], got[B * T * D];

JOB void plain_conv(half *y, size_t tokens, size_t dim) {
  for (size_t b = 0; b < B; b++)
    for (size_t t = 0; t < tokens; t++)
      for (size_t d = 0; d < dim; d++) {
        float sum = bias[d];
        for (size_t back = 0; back < TAPS && back <= t; back++)
          sum += (float)x[(b * tokens + t - back) * dim + d] *
                 (float)w[d * TAPS + TAPS - 1 - back];
        y[(b * tokens + t) * dim + d] = sum;
      }
}

// The taps and the window stay in registers as fp16, and unrolling rotates the
// window without moves. tokens is a multiple of 4.
JOB void rvv_conv(half *y, size_t tokens, size_t dim) {
  STRIPS(d, dim, m4) {
    vfloat16m2x4_t taps = __riscv_vlseg4e16_v_f16m2x4(w + d * TAPS, vl);
    vfloat32m4_t shift =
        __riscv_vfwcvt_f(__riscv_vle16_v_f16m2(bias + d, vl), vl);
    const half *in = x + d;
    half *out = y + d;
#define TAP(f, value)                                                          \
  sum = __riscv_vfwmacc(sum, __riscv_vget_f16m2(taps, f), value, vl)
#define TOKEN(oldest, older, old, now)                                         \
  {                                                                            \
    (now) = __riscv_vle16_v_f16m2(in, vl);                                     \
    vfloat32m4_t sum =                                                         \
        __riscv_vfwmul(__riscv_vget_f16m2(taps, 0), oldest, vl);               \
    TAP(1, older), TAP(2, old), TAP(3, now);                                   \
    __riscv_vse16(out, __riscv_vfncvt_f(__riscv_vfadd(sum, shift, vl), vl),    \
                  vl);                                                         \
    in += dim, out += dim;                                                     \
  }
    for (size_t b = 0; b < B; b++) {
      vfloat16m2_t x0 = __riscv_vfmv_v_f_f16m2(0, vl), x1 = x0, x2 = x0, x3;
      for (size_t t = 0; t < tokens; t += 4) {
        TOKEN(x0, x1, x2, x3)
        TOKEN(x1, x2, x3, x0)
        TOKEN(x2, x3, x0, x1)
        TOKEN(x3, x0, x1, x2)
      }
    }
  }
}

int main(int argc, char **argv) {
  fill_half(x, COUNT(x), 1), fill_half(w, COUNT(w), 1), fill_half(bias, D, 1);
  RUN(plain_conv(want, T, D), rvv_conv(got, T, D),
      differ_half(got, want, COUNT(x), 1e-3f, 1e-5f));
}
