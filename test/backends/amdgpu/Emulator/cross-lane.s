// RUN: %python %S/Inputs/run_assembly.py %s | FileCheck %s

//--- dpp gfx942
// CHECK-LABEL: == dpp
// CHECK-NEXT: row 63 63 0 1 2 3 4 5 6 7 8 9 a b c d 63 63 10
// CHECK-NEXT: row 1 2 3 4 5 6 7 8 9 a b c d e f 0 11
// CHECK-NEXT: row {{(63 ){16}(f ){16}(63 ){16}(2f ){16}\.}}
// CHECK-NEXT: row 63 63 63 63 7 6 5 4 63
  v_mov_b32 v1, 0x63
  v_mov_b32_dpp v1, v0 row_shr:2
  show v1
  v_mov_b32_dpp v1, v0 row_shl:1 bound_ctrl:1
  show v1
  v_mov_b32 v1, 0x63
  v_mov_b32_dpp v1, v0 row_bcast:15 row_mask:0xa
  show v1
  v_mov_b32 v1, 0x63
  v_mov_b32_dpp v1, v0 quad_perm:[3,2,1,0] bank_mask:0x2
  show v1

//--- rdna-permutes gfx1100
// CHECK-LABEL: == rdna-permutes
// CHECK-NEXT: row 7 6 5 4 3 2 1 0 f
// CHECK-NEXT: row 5 4 7 6 1
// CHECK-NEXT: row 11 10 12 13 14 15 16 17 {{(1f ){8}1 0 2}}
  v_mov_b32_dpp v1, v0 dpp8:[7,6,5,4,3,2,1,0]
  show v1
  v_mov_b32_dpp v1, v0 row_xmask:5
  show v1
  v_permlanex16_b32 v1, v0, 0x76543201, -1
  show v1

//--- row-swap gfx950
// CHECK-LABEL: == row-swap
// CHECK-NEXT: row 0 1 {{.*}} f 100 101 {{.*}} 10f 20 {{.*}} 12f .
// CHECK-NEXT: row 10 11 {{.*}} 1f 110 111 {{.*}} 11f 30 {{.*}} 13f .
  v_mov_b32 v1, v0
  v_or_b32 v2, 0x100, v0
  v_permlane16_swap_b32 v1, v2
  show v1
  show v2

//--- crossbar gfx942
// CHECK-LABEL: == crossbar
// CHECK-NEXT: row 1 2 3 {{.*}} 3f 0 .
// CHECK-NEXT: row 3f 0 1 {{.*}} 3e .
// CHECK-NEXT: row 10 11 {{.*}} 1f 0 1 {{.*}} f 30
// CHECK-NEXT: row 5 .
  ds_bpermute_b32 v1, v127, v0 offset:4
  ds_permute_b32 v2, v127, v0 offset:4
  ds_swizzle_b32 v3, v0 offset:swizzle(SWAP,16)
  s_waitcnt lgkmcnt(0)
  show v1
  show v2
  show v3
  v_readlane_b32 s8, v0, 5
  v_mov_b32 v1, s8
  show v1
