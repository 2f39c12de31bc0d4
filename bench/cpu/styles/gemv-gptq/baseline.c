#include "inference.h"

enum { N = 256, K = 512, GROUP = 128, GROUPS = K / GROUP };
uint32_t qweight[K / 8 * N], qzeros[GROUPS * N / 8];
half x[K], scales[GROUPS * N], want[N], got[N];
uint16_t zeros[GROUPS * N / 2];

JOB void plain_gemv(half *y, size_t n) {
  for (size_t j = 0; j < n; j++) {
    float sum = 0;
    for (size_t p = 0; p < K; p++) {
      size_t at = p / GROUP * n + j;
      int q = qweight[p / 8 * n + j] >> (p % 8 * 4) & 15;
      int zero = (qzeros[at / 8] >> (at % 8 * 4) & 15) + 1;
      sum += (float)x[p] * (q - zero) * (float)scales[at];
    }
    y[j] = sum;
  }
}

// Gives each zero point a byte.
INLINE void unpack_zeros(size_t bytes) {
  STRIPS(i, bytes, m8) {
    vuint16m4_t pair = __riscv_vzext_vf2(
        __riscv_vle8_v_u8m2((const uint8_t *)qzeros + i, vl), vl);
    pair = __riscv_vand(__riscv_vor(pair, __riscv_vsll(pair, 4, vl), vl),
                        0x0f0f, vl);
    __riscv_vse16(zeros + i, __riscv_vadd(pair, 0x0101, vl), vl);
  }
}

INLINE float sum_group(const half *group) {
  vfloat32m1_t sum = __riscv_vfmv_s_f_f32m1(0, 1);
  STRIPS(p, GROUP, m8) {
    sum = __riscv_vfwredusum(__riscv_vle16_v_f16m4(group + p, vl), sum, vl);
  }
  return __riscv_vfmv_f(sum);
}

// A masked nibble is a subnormal half, 2^-24 or 2^-20 times its value, so it
// needs no conversion.
#define NIBBLE(bits, mask)                                                     \
  __riscv_vreinterpret_f16m2(__riscv_vand(bits, mask, vl))
#define BYTE(b)                                                                \
  {                                                                            \
    vuint16m2_t bits = __riscv_vget_u16m2(words, (b) / 2);                     \
    if ((b) % 2)                                                               \
      bits = __riscv_vsrl(bits, 8, vl);                                        \
    low =                                                                      \
        __riscv_vfwmacc(low, x[p + 2 * (size_t)(b)], NIBBLE(bits, 0x0f), vl);  \
    high = __riscv_vfwmacc(high, x[p + 2 * (size_t)(b) + 1],                   \
                           NIBBLE(bits, 0xf0), vl);                            \
  }

// The zero point and the scale are applied once to a group. K is fixed, and n
// is a multiple of 8.
JOB void rvv_gemv(half *y, size_t n) {
  float x_sums[GROUPS];
  for (size_t g = 0; g < GROUPS; g++)
    x_sums[g] = sum_group(x + g * GROUP) * 0x1p-24f;
  unpack_zeros(GROUPS * n / 2);
  STRIPS(j, n, m4) {
    vfloat32m4_t sum = __riscv_vfmv_v_f_f32m4(0, vl);
    for (size_t g = 0; g < GROUPS; g++) {
      vuint8m1_t zero =
          __riscv_vle8_v_u8m1((const uint8_t *)zeros + g * n + j, vl);
      vfloat32m4_t low = __riscv_vfmul(
          __riscv_vfwcvt_f(__riscv_vzext_vf2(zero, vl), vl), -x_sums[g], vl);
      vfloat32m4_t high = __riscv_vfmv_v_f_f32m4(0, vl);
      for (size_t p = g * GROUP; p < (g + 1) * GROUP; p += 8) {
        vuint16m2x2_t words = __riscv_vlseg2e16_v_u16m2x2(
            (const uint16_t *)(qweight + p / 8 * n + j), vl);
        FOUR(BYTE)
        KEEP_ORDER;
      }
      vfloat32m4_t scale =
          __riscv_vfwcvt_f(__riscv_vle16_v_f16m2(scales + g * n + j, vl), vl);
      sum = __riscv_vfmacc(sum, __riscv_vfmacc(low, 0x1p-4f, high, vl), scale,
                           vl);
    }
    __riscv_vse16(y + j, __riscv_vfncvt_f(__riscv_vfmul(sum, 0x1p24f, vl), vl),
                  vl);
  }
}

int main(int argc, char **argv) {
  fill_bytes(qweight, sizeof qweight), fill_bytes(qzeros, sizeof qzeros);
  fill_half(x, K, 1), fill_half(scales, COUNT(scales), 1);
  RUN(plain_gemv(want, N), rvv_gemv(got, N),
      differ_half(got, want, N, 1e-3f, 1e-3f));
}
