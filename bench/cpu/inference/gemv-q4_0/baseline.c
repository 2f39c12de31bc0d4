#include "inference.h"

enum { N = 64, K = 1024 };
_Alignas(16) uint8_t wq[N * K / 2];
_Alignas(16) int8_t xq[K];
half wd[N * K / 32], xd[K / 32];
float want[N], got[N];

JOB void plain_gemv(float *y, size_t n, size_t nb) {
  for (size_t i = 0; i < n; i++) {
    float sum = 0;
    for (size_t b = 0; b < nb; b++) {
      int s = 0;
      for (int j = 0; j < 16; j++) {
        int q = wq[(i * nb + b) * 16 + j];
        s += ((q & 15) - 8) * xq[b * 32 + j] +
             ((q >> 4) - 8) * xq[b * 32 + 16 + j];
      }
      sum += s * ((float)wd[i * nb + b] * (float)xd[b]);
    }
    y[i] = sum;
  }
}

// One block in each 32-bit lane, so that no block needs a reduction. Products
// stay in 16 bits. n is a multiple of 4.
#define BYTES(tuple, f) __riscv_vreinterpret_i8m1(__riscv_vget_i32m1(tuple, f))
#define LOW(f) __riscv_vsub(__riscv_vand(BYTES(w, f), 15, 4 * vl), 8, 4 * vl)
#define HIGH(f)                                                                \
  __riscv_vsub(__riscv_vreinterpret_i8m1(__riscv_vsrl(                         \
                   __riscv_vreinterpret_u8m1(BYTES(w, f)), 4, 4 * vl)),        \
               8, 4 * vl)
#define MAC(f, nibbles) p = __riscv_vwmacc(p, nibbles, BYTES(x, f), 4 * vl)
#define ROW(r)                                                                 \
  {                                                                            \
    size_t at = (i + (r)) * nb + b;                                            \
    vint32m1x4_t w =                                                           \
        __riscv_vlseg4e32_v_i32m1x4((const int32_t *)wq + at * 4, vl);         \
    vint16m2_t p = __riscv_vwmul(LOW(0), BYTES(x, 0), 4 * vl);                 \
    MAC(1, LOW(1));                                                            \
    MAC(2, LOW(2));                                                            \
    MAC(3, LOW(3));                                                            \
    MAC(4, HIGH(0));                                                           \
    MAC(5, HIGH(1));                                                           \
    MAC(6, HIGH(2));                                                           \
    MAC(7, HIGH(3));                                                           \
    vint32m2_t pairs = __riscv_vreinterpret_i32m2(p);                          \
    vint32m1_t two = __riscv_vreinterpret_i32m1(                               \
        __riscv_vadd(__riscv_vnsra(pairs, 0, 2 * vl),                          \
                     __riscv_vnsra(pairs, 16, 2 * vl), 2 * vl));               \
    vint32m1_t s = __riscv_vwadd_vv(__riscv_vnsra(two, 0, vl),                 \
                                    __riscv_vnsra(two, 16, vl), vl);           \
    vfloat32m1_t d =                                                           \
        __riscv_vfwmul(__riscv_vle16_v_f16mf2(wd + at, vl), dx, vl);           \
    sum##r = __riscv_vfmacc_tu(sum##r, __riscv_vfcvt_f(s, vl), d, vl);         \
    KEEP_ORDER;                                                                \
  }
#define STORE(r)                                                               \
  y[i + (r)] = __riscv_vfmv_f(__riscv_vfredusum(sum##r, zero, all));

JOB void rvv_gemv(float *y, size_t n, size_t nb) {
  size_t all = __riscv_vsetvlmax_e32m1();
  vfloat32m1_t zero = __riscv_vfmv_v_f_f32m1(0, all);
  for (size_t i = 0; i < n; i += 4) {
    vfloat32m1_t sum0 = zero, sum1 = zero, sum2 = zero, sum3 = zero;
    STRIPS(b, nb, m1) {
      vint32m1x8_t x =
          __riscv_vlseg8e32_v_i32m1x8((const int32_t *)xq + b * 8, vl);
      vfloat16mf2_t dx = __riscv_vle16_v_f16mf2(xd + b, vl);
      FOUR(ROW)
    }
    FOUR(STORE)
  }
}

int main(int argc, char **argv) {
  fill_bytes(wq, sizeof wq), fill_bytes(xq, K), fill_half(wd, COUNT(wd), 1),
      fill_half(xd, COUNT(xd), 1);
  RUN(plain_gemv(want, N, K / 32), rvv_gemv(got, N, K / 32),
      differ(got, want, N, 1e-4f, 0.5f));
}
