// RUN: %python %S/Inputs/run_assembly.py %s | FileCheck %s

// The rules that need more than a pair of instructions; wait-states.test has those.

// The shorter path counts, although no wave takes it.
//--- branch-skips-the-padding gfx942 warnings=1
// CHECK-LABEL: == branch-skips-the-padding
// CHECK-NEXT: rules.s:[[@LINE+6]]:{{.*}} warning: this instruction overwrites the data of the global_store_dwordx4 of rules.s:[[@LINE+2]] too soon: the wait states between them number 1, and gfx942 needs 2
  v_mov_b32 v1, 0
  global_store_dwordx4 v1, v[4:7], s[100:101]
  s_cbranch_execz join
  s_nop 7
join:
  v_mov_b32 v4, 0

//--- jump-over-a-use gfx942 warnings=1
// CHECK-LABEL: == jump-over-a-use
// CHECK-NEXT: no warnings
  s_branch start
use:
  v_mov_b32 v1, v4
  s_endpgm
start:
  v_mfma_f32_16x16x16_f16 v[4:7], v[2:3], v[2:3], 0
  s_nop 5
  s_branch use

//--- round-a-loop gfx942 warnings=1
// CHECK-LABEL: == round-a-loop
// CHECK-NEXT: rules.s:[[@LINE+3]]:{{.*}} number 1, and gfx942 needs 7
  s_cmp_eq_u32 0, 1
again:
  v_mov_b32 v1, v4
  v_mfma_f32_16x16x16_f16 v[4:7], v[2:3], v[2:3], 0
  s_cbranch_scc1 again

// The third takes its addend from the second, although some of it lies where the first wrote.
//--- accumulator-moves gfx942 warnings=1
// CHECK-LABEL: == accumulator-moves
// CHECK-NEXT: no warnings
  v_mfma_f32_16x16x16_f16 v[4:7], v[2:3], v[2:3], 0
  v_mfma_f32_16x16x16_f16 v[6:9], v[2:3], v[2:3], v[4:7]
  v_mfma_f32_16x16x16_f16 v[6:9], v[2:3], v[2:3], v[6:9]

//--- scalar-nop-between-wmmas gfx1201 warnings=1
// CHECK-LABEL: == scalar-nop-between-wmmas
// CHECK-NEXT: the vector instructions between them number 0, and gfx1201 needs 1
  v_wmma_f32_16x16x16_f16 v[8:15], v[4:7], v[4:7], 0
  s_nop 7
  v_wmma_f32_16x16x16_f16 v[16:23], v[8:11], v[4:7], 0

//--- transcendental-has-finished gfx1100 warnings=1
// CHECK-LABEL: == transcendental-has-finished
// CHECK-NEXT: no warnings
  v_exp_f32 v1, v0
  s_waitcnt_depctr 0xfff
  v_mov_b32 v2, v1
  v_exp_f32 v1, v0
  global_store_b32 v127, v0, s[100:101]
  v_mov_b32 v2, v1
  v_exp_f32 v1, v0
  buffer_gl0_inv
  v_mov_b32 v2, v1
  v_exp_f32 v1, v0
  v_exp_f32 v3, v0
  v_exp_f32 v4, v0
  v_mov_b32 v2, v1

// RDNA 4's scalar registers. Each wait here is for another unit's writes.
//--- wrong-alu-waits gfx1201 warnings=1
// CHECK-LABEL: == wrong-alu-waits
// CHECK-NEXT: rules.s:[[@LINE+6]]:{{.*}} needs an s_wait_alu to read the result of the s_mov_b32 of rules.s:[[@LINE+4]]
// CHECK-NEXT: rules.s:[[@LINE+8]]:{{.*}} the result of the v_readfirstlane_b32
// CHECK-NEXT: rules.s:[[@LINE+10]]:{{.*}} the result of the v_cmp_eq_u32
  v_cndmask_b32 v1, s5, v0, vcc_lo
  s_mov_b32 s4, 1
  s_wait_alu 0xf1fd
  s_mov_b32 s6, s4
  v_readfirstlane_b32 s5, v0
  s_wait_alu 0xfffc
  v_mov_b32 v1, s5
  v_cmp_eq_u32 vcc_lo, 0, v0
  s_wait_alu 0xf1fe
  v_cndmask_b32 v1, 0, v0, vcc_lo

//--- right-alu-waits gfx1201 warnings=1
// CHECK-LABEL: == right-alu-waits
// CHECK-NEXT: no warnings
  s_mov_b32 s4, 1
  v_cndmask_b32 v1, s4, v0, vcc_lo
  s_mov_b32 s4, 1
  s_wait_alu 0xfffe
  s_mov_b32 s6, s4
  v_readfirstlane_b32 s5, v0
  s_wait_alu 0xf1ff
  v_mov_b32 v1, s5
  v_cmp_eq_u32 vcc_lo, 0, v0
  s_wait_alu 0xfffd
  v_cndmask_b32 v1, 0, v0, vcc_lo
  v_readfirstlane_b32 s5, v0
  s_mov_b32 s6, s5

// The memory model.

//--- release-without-wait gfx90a gfx942 gfx950 warnings=1
// CHECK-COUNT-3: rules.s:[[@LINE+2]]:{{.*}} ends a release without a wait for the buffer_wbl2 of rules.s:[[@LINE+1]]
  buffer_wbl2
  global_atomic_add v127, v0, s[100:101]

//--- release-waits-for-loads gfx1201 warnings=1
// CHECK-LABEL: == release-waits-for-loads
// CHECK-NEXT: ends a release without a wait for the global_wb
  global_wb scope:SCOPE_SYS
  s_wait_loadcnt 0
  global_store_b32 v127, v0, s[100:101] scope:SCOPE_SYS

//--- acquire-without-wait gfx942 warnings=1
// CHECK-LABEL: == acquire-without-wait
// CHECK-NEXT: ends an acquire without a wait for the global_atomic_add
  global_atomic_add v127, v0, s[100:101]
  buffer_inv sc1

//--- release-and-acquire gfx942 warnings=1
// CHECK-LABEL: == release-and-acquire
// CHECK-NEXT: no warnings
  buffer_wbl2 sc1
  s_waitcnt vmcnt(0)
  global_atomic_add v127, v0, s[100:101]
  s_waitcnt vmcnt(0)
  buffer_inv sc1

//--- barrier-passes-a-store gfx1100 warnings=1
// CHECK-LABEL: == barrier-passes-a-store
// CHECK-NEXT: rules.s:[[@LINE+3]]:{{.*}} this barrier orders global memory without a wait for the global_store_b32 of rules.s:[[@LINE+1]]
  global_store_b32 v127, v0, s[100:101]
  s_waitcnt vmcnt(0)
  s_barrier
  buffer_gl0_inv

//--- wait-after-the-signal gfx1201 warnings=1
// CHECK-LABEL: == wait-after-the-signal
// CHECK-NEXT: this barrier orders global memory without a wait for the global_load_b32
  global_load_b32 v1, v127, s[100:101]
  s_barrier_signal -1
  s_wait_loadcnt 0
  s_barrier_wait -1
  global_inv scope:SCOPE_SE

// The first barrier is only for LDS.
//--- barrier-waits-for-a-store gfx1100 warnings=1
// CHECK-LABEL: == barrier-waits-for-a-store
// CHECK-NEXT: no warnings
  global_store_b32 v127, v0, s[100:101]
  s_barrier
  s_waitcnt_vscnt null, 0
  s_barrier
  buffer_gl0_inv
