// RUN: %python %S/Inputs/run_assembly.py %s | FileCheck %s

// The range check drops whole words, and ignores the scalar offset.
//--- buffer-range gfx942
// CHECK-LABEL: == buffer-range
// CHECK-NEXT: row 5a5a5a5a 5a5a5a5a 5a5a5a5a 0 0
// CHECK-NEXT: row 5a5a5a5a 5a5a5a5a 0 0
  s_mov_b64 s[8:9], s[100:101]
  s_mov_b32 s10, 12
  s_mov_b32 s11, 0x27000
  buffer_load_dwordx2 v[2:3], v127, s[8:11], 64 offen
  s_waitcnt vmcnt(0)
  show v2
  show v3

//--- scratch-and-flat gfx942 scratch=16 lds=256
// CHECK-LABEL: == scratch-and-flat
// CHECK-NEXT: row 0 1 2 3
// CHECK-NEXT: row 0 4 8 c
  scratch_store_dword off, v0, off offset:12
  s_mov_b64 s[8:9], src_private_base
  v_mov_b32 v2, 12
  v_mov_b32 v3, s9
  flat_load_dword v1, v[2:3]
  s_mov_b64 s[8:9], src_shared_base
  v_mov_b32 v2, v127
  v_mov_b32 v3, s9
  flat_store_dword v[2:3], v127
  ds_read_b32 v4, v127
  s_waitcnt vmcnt(0) lgkmcnt(0)
  show v1
  show v4

// The scalar offset counts the bytes of the whole wave.
//--- scratch-buffer gfx90a scratch=16
// CHECK-LABEL: == scratch-buffer
// CHECK-NEXT: row 0 1 2 3
  buffer_store_dword v0, off, s[0:3], 0 offset:8
  s_movk_i32 s8, 256
  buffer_load_dword v1, off, s[0:3], s8 offset:4
  s_waitcnt vmcnt(0)
  show v1

// Only the first lane finds the value that all of them expect.
//--- compare-and-swap gfx1201
// CHECK-LABEL: == compare-and-swap
// CHECK-NEXT: row 5a5a5a5a 7 7 7
  v_mov_b32 v1, 0
  v_add_nc_u32 v2, 7, v0
  v_mov_b32 v3, 0x5a5a5a5a
  global_atomic_cmpswap_b32 v4, v1, v[2:3], s[100:101] th:TH_ATOMIC_RETURN
  s_wait_loadcnt 0
  show v4

// -1 is the largest unsigned value, and smaller than 0x5a5a5a5a when signed.
//--- atomics gfx942 size=12
// CHECK-LABEL: == atomics
// CHECK-NEXT: ff ff ff ff 5a 5a 5a 5a 5a 5a 2d 5c
  v_mov_b32 v1, 0
  v_mov_b32 v2, -1
  global_atomic_umax v1, v2, s[100:101]
  global_atomic_smax v1, v2, s[100:101] offset:4
  v_mov_b32 v2, 0x3c000000
  global_atomic_pk_add_f16 v1, v2, s[100:101] offset:8

//--- load-to-lds gfx950 lds=2048
// CHECK-LABEL: == load-to-lds
// CHECK-NEXT: row 0 1 2 3
// CHECK-NEXT: row 0 1 2 3
  v_mov_b32 v3, v127
  show v0
  s_mov_b64 s[8:9], s[100:101]
  s_mov_b32 s10, -1
  s_mov_b32 s11, 0x27000
  s_mov_b32 m0, 1024
  v_lshlrev_b32 v2, 4, v0
  buffer_load_dwordx4 v2, s[8:11], 0 offen lds
  s_waitcnt vmcnt(0)
  ds_read_b32 v1, v3 offset:1024
  s_waitcnt lgkmcnt(0)
  show v1

// LDS holds the 16-bit numbers 0 to 255, so each group of 16 lanes reads a 4x16
// matrix.
//--- transposing-read gfx950 lds=512
// CHECK-LABEL: == transposing-read
// CHECK-NEXT: row 100000 110001 120002 {{.*}} 1f000f 500040
// CHECK-NEXT: row 300020 310021
  v_mov_b32 v1, 0x40004
  v_mul_lo_u32 v1, v1, v0
  v_add_u32 v2, 0x10000, v1
  v_add_u32 v3, 0x30002, v1
  v_lshlrev_b32 v4, 3, v0
  ds_write_b64 v4, v[2:3]
  ds_read_b64_tr_b16 v[2:3], v4
  s_waitcnt lgkmcnt(0)
  show v2
  show v3

// `pointer` holds an address only once the loader has relocated it.
//--- relocation gfx942
// CHECK-LABEL: == relocation
// CHECK-NEXT: row 2a .
.data
pointer: .quad answer
answer: .long 42
.text
  s_getpc_b64 s[8:9]
  s_add_u32 s8, s8, pointer@rel32@lo+4
  s_addc_u32 s9, s9, pointer@rel32@hi+12
  s_load_dwordx2 s[10:11], s[8:9], 0
  s_waitcnt lgkmcnt(0)
  s_load_dword s8, s[10:11], 0
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v1, s8
  show v1

//--- scalar-load-past-the-end gfx942 size=8
// CHECK-LABEL: == scalar-load-past-the-end
// CHECK-NEXT: a load of 4 bytes at byte offset 8 is out of bounds of 'out'
  s_load_dword s8, s[100:101], 8
