#include "inference.h"

enum { M = 8, N = 2880 };
half a[M * N * 2], want[M * N], got[M * N];

JOB void plain_swiglu(half *y, size_t m, size_t n, float alpha, float limit) {
  for (size_t i = 0; i < m * n; i++) {
    float gate = fminf(a[2 * i], limit);
    float linear = fmaxf(fminf(a[2 * i + 1], limit), -limit);
    y[i] = gate / (1 + expf(-alpha * gate)) * (linear + 1);
  }
}

// An estimate and one Newton step give 14 bits, three more than fp16 keeps.
INLINE vfloat32m4_t reciprocal(vfloat32m4_t x, size_t vl) {
  vfloat32m4_t guess = __riscv_vfrec7(x, vl);
  return __riscv_vfmul(
      guess, __riscv_vfrsub(__riscv_vfmul(x, guess, vl), 2.0f, vl), vl);
}

// A segment load splits the pairs, which are clamped as fp16: limit is exact in
// that type.
JOB void rvv_swiglu(half *y, size_t m, size_t n, float alpha, float limit) {
  half top = limit;
  for (size_t i = 0; i < m; i++)
    STRIPS(j, n, m4) {
      vfloat16m2x2_t pair =
          __riscv_vlseg2e16_v_f16m2x2(a + 2 * (i * n + j), vl);
      vfloat16m2_t gate = __riscv_vfmin(__riscv_vget_f16m2(pair, 0), top, vl);
      vfloat16m2_t linear = __riscv_vfmax(
          __riscv_vfmin(__riscv_vget_f16m2(pair, 1), top, vl), -top, vl);
      // A widening product is cheaper than a conversion.
      vfloat32m4_t wide = __riscv_vfwmul(gate, (half)1, vl);
      vfloat32m4_t power =
          __riscv_vfmin(__riscv_vfmul(wide, -alpha, vl), 80.0f, vl);
      vfloat32m4_t product = __riscv_vfwmacc(wide, gate, linear, vl);
      vfloat32m4_t sigmoid =
          reciprocal(__riscv_vfadd(exp4(power, vl), 1.0f, vl), vl);
      __riscv_vse16(y + i * n + j,
                    __riscv_vfncvt_f(__riscv_vfmul(product, sigmoid, vl), vl),
                    vl);
    }
}

int main(int argc, char **argv) {
  fill_half(a, COUNT(a), 9);
  RUN(plain_swiglu(want, M, N, 1.702f, 7), rvv_swiglu(got, M, N, 1.702f, 7),
      differ_half(got, want, COUNT(got), 1e-3f, 1e-6f));
}
