// RUN: %python %S/Inputs/run_assembly.py %s | FileCheck %s

//--- scalar gfx942 gfx1100
// CHECK-LABEL: == scalar on gfx942
// CHECK-NEXT: row 3 .
// CHECK-NEXT: row fffffff8 .
// CHECK-NEXT: row ffffff00 .
// CHECK-LABEL: == scalar on gfx1100
// CHECK-NEXT: row 3 .
  s_add_u32 s8, -1, 2
  s_addc_u32 s8, s8, 1
  v_mov_b32 v1, s8
  show v1
  s_mov_b32 s8, 0x180
  s_bfe_i32 s8, s8, 0x40004
  v_mov_b32 v1, s8
  show v1
  s_movk_i32 s8, 0xff00
  v_mov_b32 v1, s8
  show v1

//--- exec gfx942
// CHECK-LABEL: == exec
// CHECK-NEXT: row 9 9 2 3 4
  v_mov_b32 v1, v0
  v_cmp_gt_u32 vcc, 2, v0
  s_and_saveexec_b64 s[8:9], vcc
  v_mov_b32 v1, 9
  s_or_b64 exec, exec, s[8:9]
  show v1

//--- modifiers gfx942
// CHECK-LABEL: == modifiers
// CHECK-NEXT: row c0c00000 .
// CHECK-NEXT: row 3f800000 .
// CHECK-NEXT: row 0 0 0 1 2
// CHECK-NEXT: row 1122ff44 .
// CHECK-NEXT: row 22 .
  v_mov_b32 v2, -4.0
  v_add_f32 v1, -|v2|, 1.0 mul:2
  show v1
  v_mul_f32 v1, v2, v2 clamp
  show v1
  v_sub_u32 v1, v0, 2 clamp
  show v1
  v_mov_b32 v1, 0x11223344
  v_mov_b32 v2, 0xfe0000
  v_add_u32_sdwa v1, sext(v2), 1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2 src1_sel:DWORD
  show v1
  v_mov_b32_sdwa v1, v1 src0_sel:BYTE_2
  show v1

// CDNA clears the upper half of a 16-bit result; RDNA keeps it.
//--- halves-of-cdna gfx942
// CHECK-LABEL: == halves-of-cdna
// CHECK-NEXT: row 4200 .
// CHECK-NEXT: row bc004000 .
  v_mov_b32 v1, 0x3c004000
  v_add_f16 v1, 1.0, v1
  show v1
  v_mov_b32 v1, 0x3c004000
  v_pk_add_f16 v1, v1, 1.0 op_sel:[1,0] op_sel_hi:[0,0] neg_hi:[1,0]
  show v1

//--- halves-of-rdna gfx1100
// CHECK-LABEL: == halves-of-rdna
// CHECK-NEXT: row 42004000 .
// CHECK-NEXT: row 40a00000 .
  v_mov_b32 v1, 0x3c004000
  v_add_f16 v1.h, 1.0, v1.l
  show v1
  v_fma_mix_f32 v1, v1, v1, -1.0 op_sel:[1,0,0] op_sel_hi:[1,1,0]
  show v1

//--- dual-issue-reads-first gfx1201
// CHECK-LABEL: == dual-issue-reads-first
// CHECK-NEXT: row 2 .
// CHECK-NEXT: row 1 .
  v_dual_mov_b32 v2, 1 :: v_dual_mov_b32 v3, 2
  v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2
  show v2
  show v3

//--- float-mode gfx1201
// CHECK-LABEL: == float-mode
// CHECK-NEXT: row 3f800000 .
// CHECK-NEXT: row 3f800001 .
// CHECK-NEXT: row 2 .
// CHECK-NEXT: row 0 .
  v_mov_b32 v2, 1
  v_add_f32 v1, 1.0, v2
  show v1
  s_round_mode 1
  v_add_f32 v1, 1.0, v2
  show v1
  v_add_f32 v1, v2, v2
  show v1
  s_denorm_mode 0
  v_add_f32 v1, v2, v2
  show v1

// 1.0 and 1000 as FNUZ and as OCP, first overflowing to NaN, then saturating.
//--- fp8 gfx942 gfx950
// CHECK-LABEL: == fp8 on gfx942
// CHECK-NEXT: row 8040 .
// CHECK-NEXT: row 7f408040 .
// CHECK-LABEL: == fp8 on gfx950
// CHECK-NEXT: row 7f38 .
// CHECK-NEXT: row 7e387f38 .
  v_mov_b32 v1, 0
  v_mov_b32 v2, 1000.0
  v_cvt_pk_fp8_f32 v1, 1.0, v2
  show v1
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1
  v_cvt_pk_fp8_f32 v1, 1.0, v2 op_sel:[0,0,1]
  show v1

//--- indexed-registers gfx942
// CHECK-LABEL: == indexed-registers
// CHECK-NEXT: row 7 .
  v_mov_b32 v4, 7
  s_set_gpr_idx_on 2, gpr_idx(SRC0)
  v_mov_b32 v1, v2
  s_set_gpr_idx_off
  show v1

//--- relative-moves gfx1100
// CHECK-LABEL: == relative-moves
// CHECK-NEXT: row 0 1 2
  s_mov_b32 m0, 3
  v_movreld_b32 v2, v0
  s_mov_b32 m0, 1
  v_movrels_b32 v1, v4
  show v1

//--- pairs gfx942
// CHECK-LABEL: == pairs
// CHECK-NEXT: row 38003c00 .
// CHECK-NEXT: row b .
  v_mov_b32 v2, 4.0
  v_cvt_pkrtz_f16_f32 v1, v2, 0.5 clamp
  show v1
  v_mov_b32 v2, 0x70001
  v_sad_u16 v1, v2, 4, 1
  show v1

// Each row is SCC, doubled, plus the low bit of the result.
//--- scalar-carries gfx942
// CHECK-LABEL: == scalar-carries
// CHECK-NEXT: row 3 .
// CHECK-NEXT: row 0 .
// CHECK-NEXT: row 2 .
// CHECK-NEXT: row 3 .
// CHECK-NEXT: row 2 .
.macro show_carry
  s_cselect_b32 s9, 2, 0
  s_and_b32 s10, s8, 1
  v_mov_b32 v1, s10
  v_or_b32 v1, s9, v1
  show v1
.endm
  s_sub_u32 s8, 1, 2
  show_carry
  s_subb_u32 s8, 2, 1
  show_carry
  s_mov_b32 s8, 0x7fffffff
  s_addk_i32 s8, 1
  show_carry
  s_sub_i32 s8, s8, 1
  show_carry
  s_lshl4_add_u32 s8, s8, 0
  show_carry

// `minmax` takes the minimum first. Only `minimum` and `maximum` keep a NaN.
//--- extremes gfx1201
// CHECK-LABEL: == extremes
// CHECK-NEXT: row 2 .
// CHECK-NEXT: row ffffffff .
// CHECK-NEXT: row 40000000 .
// CHECK-NEXT: row 3f800000 .
// CHECK-NEXT: row 7fc00000 .
  v_minmax_i32 v1, -1, 4, 2
  show v1
  v_maxmin_i32 v1, -2, -1, 2
  show v1
  v_mov_b32 v2, 0x7fc00000
  v_minmax_num_f32 v1, v2, 2.0, 1.0
  show v1
  v_maxmin_num_f32 v1, v2, 2.0, 1.0
  show v1
  v_minimummaximum_f32 v1, v2, 2.0, 1.0
  show v1

// `neg_lo` makes a factor signed.
//--- mixed-dots gfx1201
// CHECK-LABEL: == mixed-dots
// CHECK-NEXT: row 7ffffffd .
// CHECK-NEXT: row 800001fd .
// CHECK-NEXT: row 7fffffff .
  v_mov_b32 v2, 0xff
  v_mov_b32 v3, 0x7fffffff
  v_dot4_i32_iu8 v1, v2, 2, v3 neg_lo:[1,0,0]
  show v1
  v_dot4_i32_iu8 v1, v2, 2, v3
  show v1
  v_dot4_i32_iu8 v1, v2, 2, v3 clamp
  show v1

//--- swap gfx942
// CHECK-LABEL: == swap
// CHECK-NEXT: row 2 .
// CHECK-NEXT: row 1 .
  v_mov_b32 v1, 1
  v_mov_b32 v2, 2
  v_swap_b32 v1, v2
  show v1
  show v2
