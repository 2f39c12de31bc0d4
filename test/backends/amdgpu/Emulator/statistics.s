// RUN: %python %S/Inputs/run_assembly.py %s | FileCheck %s

// A column of LDS is one bank: 31 extra cycles for each half of the wave. The
// first store covers 2 cache lines, and the second has one for each lane.
//--- counts gfx942 lds=8192 statistics=1
// CHECK-LABEL: == counts
// CHECK-DAG: counted LDS bank conflicts: 62{{$}}
// CHECK-DAG: counted lds_write instructions: 1{{$}}
// CHECK-DAG: counted global_store instructions: 2{{$}}
// CHECK-DAG: counted memory transactions: 66{{$}}
  v_lshlrev_b32 v1, 7, v0
  ds_write_b32 v1, v0
  global_store_dword v127, v0, s[100:101]
  global_store_dword v1, v0, s[100:101]

// 1000 instructions of 32 cycles, with four waves on four matrix cores.
//--- matrix-bound gfx942 waves=4 statistics=1
// CHECK-LABEL: == matrix-bound
// CHECK-DAG: modelled cycles per program: 320{{..$}}
// CHECK-DAG: modelled use of the matrix unit, %: 100
.rept 1000
  v_mfma_f32_32x32x8_f16 a[0:15], v[2:3], v[4:5], a[0:15]
.endr

// Ten round trips to memory, unless other programs fill the gaps: 12 fit.
//--- waits-for-each-load gfx942 statistics=1
// CHECK-LABEL: == waits-for-each-load
// CHECK-DAG: modelled cycles of a program alone: 5{{...$}}
// CHECK-DAG: modelled cycles per program: 4{{..$}}
.rept 10
  global_load_dword v1, v127, s[100:101]
  s_waitcnt vmcnt(0)
.endr

//--- lds-limits-occupancy gfx942 lds=65536 statistics=1
// CHECK-LABEL: == lds-limits-occupancy
// CHECK: modelled cycles per program: 5{{...$}}
.rept 10
  global_load_dword v1, v127, s[100:101]
  s_waitcnt vmcnt(0)
.endr

//--- waits-once gfx942 statistics=1
// CHECK-LABEL: == waits-once
// CHECK: modelled cycles of a program alone: 6{{..$}}
.rept 10
  global_load_dword v1, v127, s[100:101]
.endr
  s_waitcnt vmcnt(0)
