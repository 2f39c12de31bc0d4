// RUN: %python %S/Inputs/run_assembly.py %s | FileCheck %s

// Two waves exchange values through LDS, twice.

//--- with-barriers gfx942 waves=2 lds=512
// CHECK-LABEL: == with-barriers
// CHECK-NEXT: row 40 41 {{.*}} 7f 0 1 {{.*}} 3f .
  v_xor_b32 v1, 256, v127
  v_mov_b32 v3, v127
  ds_write_b32 v3, v0
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_read_b32 v2, v1
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_write_b32 v3, v2
  show v2

//--- first-barrier-removed gfx942 waves=2 lds=512
// CHECK-LABEL: == first-barrier-removed
// CHECK-NEXT: exit 1: {{.*}}hazards.s:[[@LINE+4]]:{{.*}} LDS race at address 0: no barrier separates this read from the ds_write_b32 of hazards.s:[[@LINE+2]] in another wave
  v_xor_b32 v1, 256, v127
  ds_write_b32 v127, v0
  s_waitcnt lgkmcnt(0)
  ds_read_b32 v2, v1
  s_waitcnt lgkmcnt(0)
  show v2

// Only wave 0 reads, and it runs first: the emulator's own order hides nothing.
//--- second-barrier-removed gfx942 waves=2 lds=512
// CHECK-LABEL: == second-barrier-removed
// CHECK-NEXT: exit 1: {{.*}}hazards.s:[[@LINE+8]]:{{.*}} LDS race at address 256: no barrier separates this read from the ds_write_b32 of hazards.s:[[@LINE+12]] in another wave
  v_mov_b32 v3, v127
  ds_write_b32 v3, v0
  s_waitcnt lgkmcnt(0)
  s_barrier
  v_cmp_gt_u32 vcc, 64, v0
  s_cbranch_vccz overwrite
  v_xor_b32 v1, 256, v127
  ds_read_b32 v2, v1
  s_waitcnt lgkmcnt(0)
  show v2
overwrite:
  ds_write_b32 v3, v3

//--- barrier-without-wait gfx1100 waves=2 lds=256
// CHECK-LABEL: == barrier-without-wait
// CHECK-NEXT: exit 1: {{.*}} LDS race
  v_xor_b32 v1, 128, v127
  ds_store_b32 v127, v0
  s_barrier
  ds_load_b32 v2, v1
  s_waitcnt lgkmcnt(0)
  show v2

//--- different-writes gfx942 waves=2 lds=4
// CHECK-LABEL: == different-writes
// CHECK-NEXT: exit 1: {{.*}} another wave's write of a different value
  v_mov_b32 v1, 0
  v_lshrrev_b32 v2, 6, v0
  ds_write_b32 v1, v2
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_read_b32 v2, v1
  s_waitcnt lgkmcnt(0)
  show v2

//--- equal-writes gfx942 waves=2 lds=4
// CHECK-LABEL: == equal-writes
// CHECK-NEXT: row 7 .
  v_mov_b32 v1, 0
  v_mov_b32 v2, 7
  ds_write_b32 v1, v2
  ds_read_b32 v3, v1
  s_waitcnt lgkmcnt(0)
  show v3

//--- atomics-do-not-race gfx1201 waves=4 lds=4
// CHECK-LABEL: == atomics-do-not-race
// CHECK-NEXT: row 1fc0 .
  v_mov_b32 v1, 0
  ds_store_b32 v1, v1
  s_wait_dscnt 0
  s_barrier_signal -1
  s_barrier_wait -1
  ds_add_u32 v1, v0
  s_wait_dscnt 0
  s_barrier_signal -1
  s_barrier_wait -1
  ds_load_b32 v2, v1
  s_wait_dscnt 0
  show v2

//--- atomic-without-wait gfx1100 waves=2 lds=4
// CHECK-LABEL: == atomic-without-wait
// CHECK-NEXT: exit 1: {{.*}} LDS race
  v_mov_b32 v1, 0
  ds_store_b32 v1, v1
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_add_u32 v1, v0
  s_barrier
  ds_load_b32 v2, v1
  s_waitcnt lgkmcnt(0)
  show v2

// The first stray read is masked away, so the report is of the second.
//--- unwritten gfx942 lds=512
// CHECK-LABEL: == unwritten
// CHECK-NEXT: exit 1: {{.*}}hazards.s:[[@LINE+2]]:{{.*}} read of unwritten LDS at address 256
  ds_read_b32 v1, v127
  ds_read_b32 v2, v127 offset:256
  s_waitcnt lgkmcnt(0)
  v_and_or_b32 v1, v1, 0, v2
  show v1

// Multiplying by zero does not mask a value: it might be NaN.
//--- unwritten-times-zero gfx942 lds=256
// CHECK-LABEL: == unwritten-times-zero
// CHECK-NEXT: exit 1: {{.*}} read of unwritten LDS
  ds_read_b32 v1, v127
  s_waitcnt lgkmcnt(0)
  v_fma_f32 v1, v1, 0, 1.0
  show v1

//--- unwritten-in-maximum gfx942 lds=256
// CHECK-LABEL: == unwritten-in-maximum
// CHECK-NEXT: exit 1: {{.*}} read of unwritten LDS
  ds_read_b32 v1, v127
  s_waitcnt lgkmcnt(0)
  v_max_f32 v1, 1.0, v1
  show v1

//--- stray-half-unused gfx942 lds=256
// CHECK-LABEL: == stray-half-unused
// CHECK-NEXT: row 0 1 2 {{.*}} 3f .
  ds_write_b16 v127, v0
  ds_read_b32 v1, v127
  ds_read_b32 v2, v127 offset:4096
  s_waitcnt lgkmcnt(0)
  v_and_b32 v1, 0xffff, v1
  show v1

//--- use-before-wait gfx942
// CHECK-LABEL: == use-before-wait
// CHECK-NEXT: exit 1: {{.*}}hazards.s:[[@LINE+5]]:{{.*}} v2 is used before a wait for the global_load_dword of hazards.s:[[@LINE+2]]
  global_load_dword v1, v127, s[100:101]
  global_load_dword v2, v127, s[100:101]
  s_waitcnt vmcnt(1)
  v_add_u32 v1, 1, v1
  v_add_u32 v1, v2, v1
  show v1

//--- scalar-loads-are-unordered gfx942
// CHECK-LABEL: == scalar-loads-are-unordered
// CHECK-NEXT: exit 1: {{.*}} s8 is used before a wait for the s_load_dword
  s_load_dword s8, s[100:101], 0
  s_load_dword s9, s[100:101], 4
  s_waitcnt lgkmcnt(1)
  v_not_b32 v1, s8
  show v1

//--- overwrite-before-wait gfx1201
// CHECK-LABEL: == overwrite-before-wait
// CHECK-NEXT: exit 1: {{.*}} v1 is overwritten before a wait
  global_load_b32 v1, v127, s[100:101]
  v_mov_b32 v1, 3
  s_wait_loadcnt 0
  show v1

//--- other-half-is-free gfx1201
// CHECK-LABEL: == other-half-is-free
// CHECK-NEXT: row 35a5a .
  v_mov_b32 v1, 0x10000
  global_load_d16_b16 v1, v127, s[100:101]
  v_add_nc_u16 v1.h, v1.h, 2
  s_wait_loadcnt 0
  show v1

//--- load-to-lds-before-wait gfx950 lds=256
// CHECK-LABEL: == load-to-lds-before-wait
// CHECK-NEXT: exit 1: {{.*}} LDS address 0 is read before a wait for the global_load_lds_dword
  s_mov_b32 m0, 0
  global_load_lds_dword v127, s[100:101]
  ds_read_b32 v1, v127
  s_waitcnt vmcnt(0) lgkmcnt(0)
  v_not_b32 v1, v1
  show v1

// The counter holds 63 loads, so the 64th cannot start before the first has ended.
//--- full-counter gfx942
// CHECK-LABEL: == full-counter
// CHECK-NEXT: row
  global_load_dword v1, v127, s[100:101]
  .rept 63
  global_load_dword v2, v127, s[100:101]
  .endr
  v_not_b32 v1, v1
  s_waitcnt vmcnt(0)
  show v1
