#include "inference.h"

enum { M = 50, N = 128, K = 96 };
uint16_t a[M * K], b[K * N], want[M * N], got[M * N];
float bias[N], wide_a[M * K], wide_b[K * N];

INLINE float widen(uint16_t bits) {
  return __builtin_bit_cast(float, (uint32_t)bits << 16);
}

INLINE uint16_t narrow(float x) {
  uint32_t bits = __builtin_bit_cast(uint32_t, x);
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

JOB void plain_addmm(uint16_t *c, size_t m, size_t n, size_t k) {
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < n; j++) {
      float sum = 0;
      for (size_t p = 0; p < k; p++)
        sum += widen(a[i * k + p]) * widen(b[p * n + j]);
      c[i * n + j] = narrow(fmaxf(sum + bias[j], 0));
    }
}

INLINE void widen_all(const uint16_t *x, float *y, size_t n) {
  STRIPS(i, n, m8) {
    vuint32m8_t bits = __riscv_vzext_vf2(__riscv_vle16_v_u16m4(x + i, vl), vl);
    __riscv_vse32(y + i, __riscv_vreinterpret_f32m8(__riscv_vsll(bits, 16, vl)),
                  vl);
  }
}

// A narrowing clip rounds to the nearest even, and ReLU leaves no NaN.
INLINE vuint16m2_t narrow_relu(vfloat32m4_t x, size_t vl) {
  vuint32m4_t bits = __riscv_vreinterpret_u32m4(__riscv_vfmax(x, 0.0f, vl));
  return __riscv_vnclipu(bits, 16, __RISCV_VXRM_RNE, vl);
}

INLINE void panel(int rows, const float *left, uint16_t *c, size_t n,
                  size_t k) {
  STRIPS(j, n, m4) {
    const float *bp = wide_b + j;
    vfloat32m4_t first = __riscv_vle32_v_f32m4(bias + j, vl);
#define START(r)                                                               \
  const float *a##r = left + existing_row(r, rows) * k;                        \
  vfloat32m4_t c##r = first;
#define MAC(r)                                                                 \
  if ((r) < rows)                                                              \
    c##r = __riscv_vfmacc(c##r, a##r[at], row_b, vl);
#define STEP(u)                                                                \
  {                                                                            \
    int at = u;                                                                \
    vfloat32m4_t row_b = __riscv_vle32_v_f32m4(bp, vl);                        \
    bp += n;                                                                   \
    SEVEN(MAC)                                                                 \
  }
#define STORE(r)                                                               \
  if ((r) < rows)                                                              \
    __riscv_vse16(c + (r) * n + j, narrow_relu(c##r, vl), vl);
    SEVEN(START)
    K_LOOP(k, STEP, ADVANCE)
    SEVEN(STORE)
  }
}

// No bf16 instructions: each operand is widened once, ahead of an fp32 product.
JOB void rvv_addmm(uint16_t *c, size_t m, size_t n, size_t k) {
  widen_all(a, wide_a, m * k), widen_all(b, wide_b, k * n);
#define PANEL(rows, i) panel(rows, wide_a + (i) * k, c + (i) * n, n, k)
  PANELS(m, PANEL);
}

static void fill_bf16(uint16_t *x, size_t n) {
  for (size_t i = 0; i < n; i++)
    x[i] = narrow(next_random() * 0x1p-31f);
}

static size_t wrong(void) {
  size_t bad = 0;
  for (size_t i = 0; i < COUNT(got); i++)
    bad += differ(&(float){widen(got[i])}, &(float){widen(want[i])}, 1, 8e-3f,
                  1e-4f);
  return bad;
}

int main(int argc, char **argv) {
  fill_bf16(a, COUNT(a)), fill_bf16(b, COUNT(b)), fill(bias, N, 1);
  RUN(plain_addmm(want, M, N, K), rvv_addmm(got, M, N, K), wrong());
}
