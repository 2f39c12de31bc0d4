#include "inference.h"

enum { H = 4, CAPACITY = 256, LENGTH = 250, D = 64 };
half q[H * D], k[H * CAPACITY * D], v[H * CAPACITY * D];
float want[H * D], got[H * D], scores[CAPACITY];

JOB void plain_decode(float *o, size_t length, float scale) {
  for (size_t h = 0; h < H; h++) {
    for (size_t t = 0; t < length; t++) {
      float sum = 0;
      for (size_t d = 0; d < D; d++)
        sum += (float)q[h * D + d] * (float)k[(h * CAPACITY + t) * D + d];
      scores[t] = sum * scale;
    }
    loops_softmax(scores, scores, length);
    for (size_t d = 0; d < D; d++) {
      float sum = 0;
      for (size_t t = 0; t < length; t++)
        sum += scores[t] * (float)v[(h * CAPACITY + t) * D + d];
      o[h * D + d] = sum;
    }
  }
}

// q and the output stay in registers. Each half of a key is one group of LMUL=4
// at VLEN 256.
JOB void rvv_decode(float *o, size_t length, float scale) {
  vfloat32m1_t zero = __riscv_vfmv_s_f_f32m1(0, 1);
  for (size_t h = 0; h < H; h++) {
    const half *keys = k + h * CAPACITY * D, *values = v + h * CAPACITY * D;
    if (__riscv_vlenb() >= 32) {
      vfloat16m2_t q0 = __riscv_vle16_v_f16m2(q + h * D, 32),
                   q1 = __riscv_vle16_v_f16m2(q + h * D + 32, 32);
      for (size_t t = 0; t < length; t++, keys += D) {
        vfloat32m4_t p =
            __riscv_vfwmul(q0, __riscv_vle16_v_f16m2(keys, 32), 32);
        p = __riscv_vfwmacc(p, q1, __riscv_vle16_v_f16m2(keys + 32, 32), 32);
        scores[t] = scale * __riscv_vfmv_f(__riscv_vfredusum(p, zero, 32));
      }
    } else {
      vfloat16m4_t q0 = __riscv_vle16_v_f16m4(q + h * D, 32),
                   q1 = __riscv_vle16_v_f16m4(q + h * D + 32, 32);
      for (size_t t = 0; t < length; t++, keys += D) {
        vfloat32m8_t p =
            __riscv_vfwmul(q0, __riscv_vle16_v_f16m4(keys, 32), 32);
        p = __riscv_vfwmacc(p, q1, __riscv_vle16_v_f16m4(keys + 32, 32), 32);
        scores[t] = scale * __riscv_vfmv_f(__riscv_vfredusum(p, zero, 32));
      }
    }
    float total = row_exp(scores, scores, length);
    STRIPS(d, D, m8) {
      vfloat32m8_t acc = __riscv_vfmv_v_f_f32m8(0, vl);
      for (size_t t = 0; t < length; t++)
        acc = __riscv_vfmacc(
            acc, scores[t],
            __riscv_vfwcvt_f(__riscv_vle16_v_f16m4(values + t * D + d, vl), vl),
            vl);
      __riscv_vse32(o + h * D + d, __riscv_vfmul(acc, 1 / total, vl), vl);
    }
  }
}

int main(int argc, char **argv) {
  fill_half(q, COUNT(q), 2), fill_half(k, COUNT(k), 2),
      fill_half(v, COUNT(v), 2);
  RUN(plain_decode(want, LENGTH, 0.125f), rvv_decode(got, LENGTH, 0.125f),
      differ(got, want, H * D, 1e-4f, 1e-5f));
}
