// Shared by every baseline.c: the driver, and the vector-length-agnostic RVV
// building blocks. Counted code lives in functions named plain_* or rvv_*;
// everything else is set-up.
#pragma once
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define JOB __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))
#define COUNT(a) (sizeof(a) / sizeof *(a))

#ifdef __riscv_vector
#define IF_RVV(...) __VA_ARGS__
#else
#define IF_RVV(...)
#endif

// argv[1] is "plain" or "rvv" to run one version. With no argument both run and
// are compared.
#define RUN(plain_call, rvv_call, mismatches)                                  \
  if (argc < 2 || !strcmp(argv[1], "plain"))                                   \
    (plain_call);                                                              \
  IF_RVV(if (argc < 2 || !strcmp(argv[1], "rvv"))(rvv_call);)                  \
  if (argc > 1)                                                                \
    return 0;                                                                  \
  size_t bad = mismatches;                                                     \
  printf("%zu mismatches\n", bad);                                             \
  return bad != 0

static inline int32_t next_random(void) {
  static uint32_t state = 1;
  return (int32_t)(state = state * 1664525u + 1013904223u);
}

// Uniform values in [-bound, bound).
static inline void fill(float *x, size_t n, float bound) {
  for (size_t i = 0; i < n; i++)
    x[i] = next_random() * 0x1p-31f * bound;
}

static inline size_t differ(const float *got, const float *want, size_t n,
                            float rtol, float atol) {
  size_t bad = 0;
  for (size_t i = 0; i < n; i++)
    bad += !(fabsf(got[i] - want[i]) <= atol + rtol * fabsf(want[i]));
  return bad;
}

// C[m][n] = A[m][k] B[k][n], with the loop order that suits an auto-vectorizer.
INLINE void loops_gemm(const float *restrict a, const float *restrict b,
                       float *restrict c, size_t m, size_t n, size_t k) {
  for (size_t i = 0; i < m; i++) {
    for (size_t j = 0; j < n; j++)
      c[i * n + j] = 0;
    for (size_t p = 0; p < k; p++)
      for (size_t j = 0; j < n; j++)
        c[i * n + j] += a[i * k + p] * b[p * n + j];
  }
}

INLINE void loops_softmax(const float *x, float *y, size_t n) {
  float max = x[0], sum = 0;
  for (size_t j = 0; j < n; j++)
    max = fmaxf(max, x[j]);
  for (size_t j = 0; j < n; j++)
    sum += y[j] = expf(x[j] - max);
  float scale = 1 / sum;
  for (size_t j = 0; j < n; j++)
    y[j] *= scale;
}

#ifdef __riscv_vector
#include <riscv_vector.h>

// Strip-mines [0, n) over 32-bit elements; the body sees the offset `i` and the
// length `vl`.
#define STRIPS(i, n, lmul)                                                     \
  for (size_t i = 0, vl;                                                       \
       (i) < (n) && (vl = __riscv_vsetvl_e32##lmul((n) - (i)), 1); (i) += vl)

INLINE vfloat32m4_t splat4(float x) {
  return __riscv_vfmv_v_f_f32m4(x, __riscv_vsetvlmax_e32m4());
}
INLINE vfloat32m8_t splat8(float x) {
  return __riscv_vfmv_v_f_f32m8(x, __riscv_vsetvlmax_e32m8());
}

INLINE float sum4(vfloat32m4_t v) {
  vfloat32m1_t zero = __riscv_vfmv_s_f_f32m1(0, 1);
  return __riscv_vfmv_f(__riscv_vfredusum(v, zero, __riscv_vsetvlmax_e32m4()));
}

INLINE float sum8(vfloat32m8_t v) {
  vfloat32m1_t zero = __riscv_vfmv_s_f_f32m1(0, 1);
  return __riscv_vfmv_f(__riscv_vfredusum(v, zero, __riscv_vsetvlmax_e32m8()));
}

// exp(x) for x <= 88.3, as 2^n times a degree-5 polynomial (2.2 ulp). Gives 0
// below -87.7; drops NaN.
INLINE vfloat32m4_t exp4(vfloat32m4_t x, size_t vl) {
  const float shifter =
      0x1.8p23f + 127; // leaves the biased exponent in the low mantissa bits
  x = __riscv_vfmax(x, -88.0f, vl);
  vfloat32m4_t n =
      __riscv_vfadd(__riscv_vfmul(x, 1.44269504f, vl), shifter, vl);
  vfloat32m4_t s = __riscv_vreinterpret_f32m4(
      __riscv_vsll(__riscv_vreinterpret_u32m4(n), 23, vl));
  n = __riscv_vfsub(n, shifter, vl);
  vfloat32m4_t r = __riscv_vfnmsac(x, 0x1.62e4p-1f, n, vl);
  r = __riscv_vfnmsac(r, 0x1.7f7d1cp-20f, n, vl);
  vfloat32m4_t p =
      __riscv_vfadd(__riscv_vfmul(r, 0.008290272f, vl), 0.04189816f, vl);
  p = __riscv_vfmadd(p, r, splat4(0.16667639f), vl);
  p = __riscv_vfmadd(p, r, splat4(0.49999148f), vl);
  p = __riscv_vfmadd(p, r, splat4(0.9999997f), vl);
  return __riscv_vfmadd(__riscv_vfmul(p, r, vl), s, s, vl);
}

// x / (1 + exp(t))
INLINE vfloat32m4_t over_one_plus_exp4(vfloat32m4_t x, vfloat32m4_t t,
                                       size_t vl) {
  return __riscv_vfdiv(
      x, __riscv_vfadd(exp4(__riscv_vfmin(t, 88.3f, vl), vl), 1.0f, vl), vl);
}

// y = exp(x - max(x)); returns the sum of y.
INLINE float row_exp(const float *x, float *y, size_t n) {
  vfloat32m1_t top = __riscv_vfmv_s_f_f32m1(-INFINITY, 1);
  STRIPS(j, n, m8)
  top = __riscv_vfredmax(__riscv_vle32_v_f32m8(x + j, vl), top, vl);
  float max = __riscv_vfmv_f(top);
  vfloat32m4_t sum = splat4(0);
  STRIPS(j, n, m4) {
    vfloat32m4_t e =
        exp4(__riscv_vfsub(__riscv_vle32_v_f32m4(x + j, vl), max, vl), vl);
    __riscv_vse32(y + j, e, vl);
    sum = __riscv_vfadd_tu(sum, sum, e, vl);
  }
  return sum4(sum);
}

INLINE void row_scale(float *y, size_t n, float scale) {
  STRIPS(j, n, m8)
  __riscv_vse32(y + j,
                __riscv_vfmul(__riscv_vle32_v_f32m8(y + j, vl), scale, vl), vl);
}

// Seven LMUL=4 accumulators and one group for a row of B fill the 32 vector
// registers.
#define SEVEN(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6)

// Covers m rows with panel(height, first_row) calls whose height is a constant.
#define PANELS(m, panel)                                                       \
  do {                                                                         \
    size_t row = 0;                                                            \
    for (; row + 7 <= (m); row += 7)                                           \
      panel(7, row);                                                           \
    if (((m) - row) & 4)                                                       \
      panel(4, row), row += 4;                                                 \
    if (((m) - row) & 2)                                                       \
      panel(2, row), row += 2;                                                 \
    if (((m) - row) & 1)                                                       \
      panel(1, row);                                                           \
  } while (0)

// Emits nothing. Stops the scheduler from hoisting a load for which no register
// is free.
#define KEEP_ORDER __atomic_signal_fence(__ATOMIC_SEQ_CST)

// Runs step(u) k times, eight to an iteration; advance(count) moves the row
// pointers of A.
#define K_LOOP(k, step, advance)                                               \
  for (size_t left = (k) / 8; left; left--) {                                  \
    _Pragma("unroll") for (int u = 0; u < 8; u++) {                            \
      step(u);                                                                 \
      KEEP_ORDER;                                                              \
    }                                                                          \
    advance(8);                                                                \
  }                                                                            \
  for (size_t left = (k) % 8; left; left--) {                                  \
    step(0);                                                                   \
    advance(1);                                                                \
  }

// A short panel's spare rows point at its first.
INLINE int existing_row(int row, int rows) { return row < rows ? row : 0; }

INLINE void gemm_panel(int rows, const float *a, const float *b, float *c,
                       size_t n, size_t k) {
  STRIPS(j, n, m4) {
    const float *bp = b + j;
#define START(r)                                                               \
  const float *a##r = a + existing_row(r, rows) * k;                           \
  vfloat32m4_t c##r = __riscv_vfmv_v_f_f32m4(0, vl);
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
#define ADVANCE(d)                                                             \
  a0 += (d), a1 += (d), a2 += (d), a3 += (d), a4 += (d), a5 += (d), a6 += (d)
#define STORE(r)                                                               \
  if ((r) < rows)                                                              \
    __riscv_vse32(c + (r) * n + j, c##r, vl);
    SEVEN(START)
    K_LOOP(k, STEP, ADVANCE)
    SEVEN(STORE)
#undef START
#undef MAC
#undef STEP
#undef STORE
  }
}

// C[m][n] = A[m][k] B[k][n], without packing.
JOB void rvv_gemm(const float *a, const float *b, float *c, size_t m, size_t n,
                  size_t k) {
#define PANEL(rows, i) gemm_panel(rows, a + (i) * k, b, c + (i) * n, n, k)
  PANELS(m, PANEL);
#undef PANEL
}

// y[n][m] = scale * transpose(x[m][n])
INLINE void scaled_transpose(const float *x, float *y, size_t m, size_t n,
                             float scale) {
  for (size_t j = 0; j < n; j++)
    STRIPS(i, m, m8) {
      vfloat32m8_t v = __riscv_vlse32_v_f32m8(x + i * n + j, n * sizeof *x, vl);
      __riscv_vse32(y + j * m + i, scale == 1 ? v : __riscv_vfmul(v, scale, vl),
                    vl);
    }
}
#endif
