// RUN: %python %S/Inputs/run_assembly.py %s | FileCheck %s

// The integer kernels have A[i][0] = i and B[0][j] = 1, or the other way round,
// so that each result tells its own row or column.

//--- mfma-32 gfx942
// CHECK-LABEL: == mfma-32
// CHECK-NEXT: row {{(1 ){32}(5 ){32}\.}}
// CHECK-NEXT: row {{(1b ){32}(1f ){32}\.}}
// CHECK-NEXT: row 0 1 2 {{.*}} 1f 0 1 2
  v_cmp_gt_u32 vcc, 32, v0
  v_cndmask_b32 v2, 0, v0, vcc
  v_mov_b32 v3, 0
  v_mov_b64 v[4:5], 1
  v_mfma_i32_32x32x16_i8 a[0:15], v[2:3], v[4:5], 0
  v_mfma_i32_32x32x16_i8 a[16:31], v[4:5], v[2:3], 0
  show a1
  show a15
  show a16

//--- mfma-16 gfx90a
// CHECK-LABEL: == mfma-16
// CHECK-NEXT: row {{(12 ){16}(16 ){16}(1a ){16}(1e ){16}\.}}
  v_cmp_gt_u32 vcc, 16, v0
  v_cndmask_b32 v2, 0, v0, vcc
  v_mov_b32 v4, 1
  v_mfma_i32_16x16x16i8 a[0:3], v2, v4, 16
  show a2

// Sixteen 4x4 blocks, first each with its own A, then in fours with the last's.
//--- mfma-blocks gfx942
// CHECK-LABEL: == mfma-blocks
// CHECK-NEXT: row 1 1 1 1 5 5 5 5 9
// CHECK-NEXT: row {{(d ){16}1d}}
  v_mov_b32 v4, 1
  v_mfma_i32_4x4x4_16b_i8 a[0:3], v0, v4, 0
  v_mfma_i32_4x4x4_16b_i8 a[4:7], v0, v4, 0 cbsz:2 abid:3
  show a1
  show a5

// 128 products of an fp4 1.0 and an fp8 1.0. A's scales double with each 32 of
// them and B's is 1/2, so the sum is 32 * 15 / 2 = 240.
//--- scaled-mfma gfx950
// CHECK-LABEL: == scaled-mfma
// CHECK-NEXT: row 43700000 .
.irp reg, v4, v5, v6, v7
  v_mov_b32 \reg, 0x22222222
.endr
.irp reg, v8, v9, v10, v11, v12, v13, v14, v15
  v_mov_b32 \reg, 0x38383838
.endr
  v_lshrrev_b32 v1, 4, v0
  v_add_u32 v1, 127, v1
  v_mov_b32 v2, 0x7e00
  v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], v[4:7], v[8:15], 0, v1, v2 op_sel:[0,1,0] op_sel_hi:[0,0,0] cbsz:4
  show a0

//--- wmma-of-rdna3 gfx1100
// CHECK-LABEL: == wmma-of-rdna3
// CHECK-NEXT: row {{(fffffffa ){16}(fffffff9 ){16}\.}}
.irp reg, v5, v6, v7, v9, v10, v11
  v_mov_b32 \reg, 0
.endr
  v_and_b32 v4, 15, v0
  v_mov_b32 v8, 0xff
  v_wmma_i32_16x16x16_iu8 v[16:23], v[4:7], v[8:11], 0 neg_lo:[0,1,0]
  show v19

//--- wmma-of-rdna4 gfx1201
// CHECK-LABEL: == wmma-of-rdna4
// CHECK-NEXT: row {{(3 ){16}(b ){16}\.}}
  v_cmp_gt_u32 vcc_lo, 16, v0
  v_cndmask_b32 v4, 0, v0, vcc_lo
  v_mov_b32 v5, 0
  v_mov_b32 v8, 1
  v_mov_b32 v9, 0
  v_wmma_i32_16x16x16_iu8 v[16:23], v[4:5], v[8:9], 0
  show v19

// The least f16 number times 1024, which is 2^-14.
//--- denormal-factor gfx90a gfx942
// CHECK-LABEL: == denormal-factor on gfx90a
// CHECK-COUNT-2: row 0 .
// CHECK-LABEL: == denormal-factor on gfx942
// CHECK-COUNT-2: row 38800000 .
  v_mov_b32 v2, 1
  v_mov_b32 v3, 0
  v_mov_b32 v4, 0x6400
  v_mov_b32 v5, 0
  v_mfma_f32_4x4x4f16 a[0:3], v[2:3], v[4:5], 0
  show a0
  v_dot2_f32_f16 v1, v2, v4, 0
  show v1
