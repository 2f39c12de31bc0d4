#include "inference.h"

enum { TOKENS = 1000, EXPERTS = 16 };
float logits[TOKENS * EXPERTS], want[TOKENS * 2], got[TOKENS * 2];
uint32_t want_ids[TOKENS * 2], got_ids[TOKENS * 2];

JOB void plain_route(float *weights, uint32_t *ids, size_t tokens) {
  for (size_t t = 0; t < tokens; t++) {
    float row[EXPERTS], top[2];
    memcpy(row, logits + t * EXPERTS, sizeof row);
    for (size_t k = 0; k < 2; k++) {
      size_t best = 0;
      for (size_t e = 1; e < EXPERTS; e++)
        best = row[e] > row[best] ? e : best;
      ids[2 * t + k] = best;
      top[k] = row[best];
      row[best] = -INFINITY;
    }
    loops_softmax(top, weights + 2 * t, 2);
  }
}

// One token in each lane, and one pass over the experts, whose numbers are kept
// in bytes. The logits are finite.
JOB void rvv_route(float *weights, uint32_t *ids, size_t tokens) {
  const ptrdiff_t stride = EXPERTS * sizeof *logits;
  STRIPS(t, tokens, m4) {
    const float *rows = logits + t * EXPERTS;
    vfloat32m4_t first = __riscv_vlse32_v_f32m4(rows, stride, vl);
    vfloat32m4_t second = __riscv_vfmv_v_f_f32m4(-INFINITY, vl);
    vuint8m1_t first_id = __riscv_vmv_v_x_u8m1(0, vl), second_id = first_id;
#pragma nounroll
    for (size_t e = 1; e < EXPERTS; e++) {
      vfloat32m4_t logit = __riscv_vlse32_v_f32m4(rows + e, stride, vl);
      vbool8_t beats_first = __riscv_vmfgt(logit, first, vl);
      vbool8_t beats_second = __riscv_vmfgt(logit, second, vl);
      second = __riscv_vfmax(second, __riscv_vfmin(first, logit, vl), vl);
      first = __riscv_vfmax(first, logit, vl);
      second_id = __riscv_vmerge(second_id, e, beats_second, vl);
      second_id = __riscv_vmerge(second_id, first_id, beats_first, vl);
      first_id = __riscv_vmerge(first_id, e, beats_first, vl);
      KEEP_ORDER;
    }
    __riscv_vsseg2e32(
        ids + 2 * t,
        __riscv_vcreate_v_u32m4x2(__riscv_vzext_vf4(first_id, vl),
                                  __riscv_vzext_vf4(second_id, vl)),
        vl);
    vfloat32m4_t ratio = exp4(__riscv_vfsub(second, first, vl), vl);
    vfloat32m4_t share =
        __riscv_vfrdiv(__riscv_vfadd(ratio, 1.0f, vl), 1.0f, vl);
    __riscv_vsseg2e32(
        weights + 2 * t,
        __riscv_vcreate_v_f32m4x2(share, __riscv_vfmul(share, ratio, vl)), vl);
  }
}

int main(int argc, char **argv) {
  fill(logits, COUNT(logits), 4);
  RUN(plain_route(want, want_ids, TOKENS), rvv_route(got, got_ids, TOKENS),
      differ(got, want, COUNT(got), 1e-5f, 1e-6f) +
          (memcmp(got_ids, want_ids, sizeof got_ids) != 0));
}
