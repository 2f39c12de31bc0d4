#include "inference.h"

enum { C = 12, IN = 56, OUT = IN / 2 };
float x[C * IN * IN], want[C * OUT * OUT], got[C * OUT * OUT];

JOB void plain_pool(float *y, long channels) {
  for (long c = 0; c < channels; c++)
    for (long i = 0; i < OUT; i++)
      for (long j = 0; j < OUT; j++) {
        float top = -INFINITY;
        for (long row = i ? 2 * i - 1 : 0; row <= 2 * i + 1; row++)
          for (long column = j ? 2 * j - 1 : 0; column <= 2 * j + 1; column++)
            top = fmaxf(top, x[(c * IN + row) * IN + column]);
        y[(c * OUT + i) * OUT + j] = top;
      }
}

INLINE vfloat32m4_t every_other(vfloat32m8_t row, size_t first, size_t vl) {
  vuint64m8_t pairs =
      __riscv_vreinterpret_u64m8(__riscv_vreinterpret_u32m8(row));
  return __riscv_vreinterpret_f32m4(__riscv_vnsrl(pairs, 32 * first, vl));
}

// Down the columns first, so that only one row in three is split into even and
// odd. Each row is loaded once. Ignores NaN.
INLINE void pool_strip(const float *in, float *out, int at_edge, size_t vl) {
  vfloat32m8_t last = splat8(-INFINITY);
  float last_left = -INFINITY;
  for (size_t i = 0; i < OUT; i++, in += 2L * IN, out += OUT) {
    vfloat32m8_t top =
        __riscv_vfmax(last, __riscv_vle32_v_f32m8(in, 2 * vl), 2 * vl);
    KEEP_ORDER;
    last = __riscv_vle32_v_f32m8(in + IN, 2 * vl);
    top = __riscv_vfmax(top, last, 2 * vl);
    float left = -INFINITY;
    if (!at_edge) {
      left = fmaxf(fmaxf(last_left, in[-1]), in[IN - 1]);
      last_left = in[IN - 1];
    }
    vfloat32m4_t even = every_other(top, 0, vl), odd = every_other(top, 1, vl);
    vfloat32m4_t before = __riscv_vfslide1up(odd, left, vl);
    __riscv_vse32(out, __riscv_vfmax(__riscv_vfmax(even, odd, vl), before, vl),
                  vl);
  }
}

JOB void rvv_pool(float *y, size_t channels) {
  for (size_t c = 0; c < channels; c++)
    STRIPS(j, OUT, m4) {
      const float *in = x + c * IN * IN + 2 * j;
      float *out = y + c * OUT * OUT + j;
      if (j == 0)
        pool_strip(in, out, 1, vl);
      else
        pool_strip(in, out, 0, vl);
    }
}

int main(int argc, char **argv) {
  fill(x, COUNT(x), 1);
  RUN(plain_pool(want, C), rvv_pool(got, C),
      differ(got, want, COUNT(got), 0, 0));
}
