// RUN: %python %S/Inputs/run_assembly.py %s | FileCheck %s

//--- store-past-the-end gfx942 size=252
// CHECK-LABEL: == store-past-the-end
// CHECK-NEXT: exit 1: {{.*}}faults.s:[[@LINE+1]]:{{.*}} a store of 4 bytes at byte offset 252 is out of bounds of 'out', which has 252 bytes (wave 0 of program (0, 0, 0)
  global_store_dword v127, v0, s[100:101]

//--- load-before-the-start gfx1100
// CHECK-LABEL: == load-before-the-start
// CHECK-NEXT: exit 1: {{.*}} a load of 4 bytes at byte offset -4 is out of bounds of 'out'
  global_load_b32 v1, v127, s[100:101] offset:-4

//--- null-pointer gfx942
// CHECK-LABEL: == null-pointer
// CHECK-NEXT: exit 1: {{.*}} at address 0x0 is outside every buffer
  v_mov_b64 v[2:3], 0
  flat_load_dword v1, v[2:3]

// A 16-bit atomic on the last element needs the whole word.
//--- atomic-in-the-last-word gfx942 size=2
// CHECK-LABEL: == atomic-in-the-last-word
// CHECK-NEXT: 9a 5a
  v_mov_b32 v1, 0
  v_mov_b32 v2, 1
  global_atomic_add v1, v2, s[100:101]

//--- atomic-past-the-end gfx942 size=2
// CHECK-LABEL: == atomic-past-the-end
// CHECK-NEXT: exit 1: {{.*}} is out of bounds of 'out'
  v_mov_b32 v1, 0
  v_mov_b32 v2, 0x10000
  global_atomic_add v1, v2, s[100:101]

//--- overhang-is-used gfx942 size=2
// CHECK-LABEL: == overhang-is-used
// CHECK-NEXT: exit 1: {{.*}} a read at byte offset 2 is out of bounds of 'out'
  v_mov_b32 v1, 0
  global_load_dword v2, v1, s[100:101]
  s_waitcnt vmcnt(0)
  global_store_short_d16_hi v1, v2, s[100:101]

//--- lds-write gfx942 lds=128
// CHECK-LABEL: == lds-write
// CHECK-NEXT: exit 1: {{.*}} at address 128 is out of bounds of the workgroup's 128 bytes of LDS
  ds_write_b32 v127, v0

//--- too-much-lds gfx942 lds=65540
// CHECK-LABEL: == too-much-lds
// CHECK-NEXT: exit 1: {{.*}} needs 65540 bytes of LDS, but gfx942 has 65536

//--- scratch gfx942 scratch=8
// CHECK-LABEL: == scratch
// CHECK-NEXT: exit 1: {{.*}} at offset 8 is out of bounds of the lane's 8 bytes of scratch
  scratch_store_dword off, v0, off offset:8

//--- large-scratch gfx942 gfx1100 gfx1201 scratch=300000
// CHECK-LABEL: == large-scratch on gfx942
// CHECK-NEXT: exit 1: {{.*}} more scratch memory than a wave can have
// CHECK-NEXT: == large-scratch on gfx1100
// CHECK-NEXT: exit 1: {{.*}} more scratch memory than a wave can have
// CHECK-NEXT: == large-scratch on gfx1201
// CHECK-NEXT: row 7 .
  v_mov_b32 v1, 7
  show v1

//--- workgroup-scratch gfx1201 waves=32 scratch=300000
// CHECK-LABEL: == workgroup-scratch
// CHECK-NEXT: exit 1: {{.*}} more than the emulator's 256 MiB of scratch memory for a workgroup

//--- unallocated-register gfx1100
// CHECK-LABEL: == unallocated-register
// CHECK-NEXT: exit 1: {{.*}} more vector registers than the kernel descriptor allocates
  v_mov_b32 v200, 0

//--- unknown-opcode gfx942
// CHECK-LABEL: == unknown-opcode
// CHECK-NEXT: exit 1: {{.*}} does not know the opcode v_cubeid_f32
  v_cubeid_f32 v1, v0, v0, v0

//--- unknown-modifier gfx1100 lds=128
// CHECK-LABEL: == unknown-modifier
// CHECK-NEXT: exit 1: {{.*}} cannot run this ds_store_b32: it does not know 'gds'
  ds_store_b32 v127, v0 gds

//--- no-instruction gfx942
// CHECK-LABEL: == no-instruction
// CHECK-NEXT: exit 1: {{.*}} this is no gfx942 instruction
  .long 0xffffffff

//--- wild-jump gfx942
// CHECK-LABEL: == wild-jump
// CHECK-NEXT: exit 1: {{.*}} jumps out of the code object
  s_setpc_b64 s[100:101]

//--- trap gfx1201
// CHECK-LABEL: == trap
// CHECK-NEXT: exit 1: {{.*}} the kernel trapped
  s_trap 2
