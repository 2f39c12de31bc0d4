// RUN: %python %S/Inputs/run_assembly.py %s | FileCheck %s

//--- wave-waits-for-later-wave gfx942 waves=2 size=4
// CHECK-LABEL: == wave-waits-for-later-wave
// CHECK-NEXT: 02 00 00 00
  v_mov_b32 v1, 0
  v_mov_b32 v2, 1
  v_cmp_gt_u32 vcc, 64, v0
  s_cbranch_vccz release
spin:
  global_load_dword v3, v1, s[100:101] sc1
  s_waitcnt vmcnt(0)
  v_cmp_ne_u32 vcc, 1, v3
  s_cbranch_vccnz spin
  v_mov_b32 v2, 2
release:
  global_store_dword v1, v2, s[100:101]

// Each program counts itself in, then waits for all the others.
//--- grid-wide-barrier gfx1100 grid=100 size=4
// CHECK-LABEL: == grid-wide-barrier
// CHECK-NEXT: be 5a 5a 5a
  s_mov_b32 exec_lo, 1
  v_mov_b32 v1, 1
  global_atomic_add_u32 v0, v1, s[100:101]
spin:
  s_barrier
  global_load_b32 v3, v0, s[100:101] glc
  s_waitcnt vmcnt(0)
  v_cmp_ne_u32 vcc_lo, 0x5a5a5abe, v3
  s_cbranch_vccnz spin

//--- endless gfx942
// CHECK-LABEL: == endless
// CHECK-NEXT: exit 1: {{.*}} no program finished within the limit of 200000000 instructions
again:
  s_add_u32 s0, s0, 1
  s_branch again

//--- nobody-sets-the-flag gfx942 grid=3 waves=2 size=4
// CHECK-LABEL: == nobody-sets-the-flag
// CHECK-NEXT: exit 1: {{.*}} the kernel never ends: every wave repeats with the same values
  v_mov_b32 v1, 0
spin:
  s_barrier
  global_load_dword v3, v1, s[100:101] sc1
  s_waitcnt vmcnt(0)
  v_cmp_ne_u32 vcc, 1, v3
  s_cbranch_vccnz spin

// The registers repeat, but memory counts up.
//--- progress-only-in-memory gfx942 size=4
// CHECK-LABEL: == progress-only-in-memory
// CHECK-NEXT: 00 00 5c 5a
  s_mov_b64 exec, 1
  v_mov_b32 v1, 1
count:
  global_atomic_add v0, v1, s[100:101]
  global_load_dword v3, v0, s[100:101] sc1
  s_waitcnt vmcnt(0)
  v_cmp_ne_u32 vcc, 0x5a5c0000, v3
  v_mov_b32 v3, 0
  s_barrier
  s_cbranch_vccnz count

//--- empty-grid gfx942 grid=0 size=4
// CHECK-LABEL: == empty-grid
// CHECK-NEXT: 5a 5a 5a 5a
  s_trap 2

//--- call-and-far-branch gfx942
// CHECK-LABEL: == call-and-far-branch
// CHECK-NEXT: row 2a .
  s_getpc_b64 s[8:9]
origin:
  s_add_u32 s8, s8, callee - origin
  s_addc_u32 s9, s9, 0
  s_swappc_b64 s[10:11], s[8:9]
  show v1
  s_endpgm
callee:
  v_mov_b32 v1, 42
  s_setpc_b64 s[10:11]
