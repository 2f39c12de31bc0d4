// RUN: tilewright-opt %s --cpu-expand-atomics --lower-kernel-abi | FileCheck %s --implicit-check-not="call @twPause"

// CHECK-LABEL: llvm.func internal @spin.entry
// CHECK: cpu.load volatile
// CHECK: } do {
// CHECK:   llvm.call @twPause
func.func @spin(%flag: i64, %all: i1) {
  %address = arith.index_cast %flag : i64 to index
  scf.while : () -> () {
    %isBusy = cpu.load volatile %address if %all else %all : i1
    scf.condition(%isBusy)
  } do {
    scf.yield
  }
  return
}

// Neither a search nor the retry of an atomic update waits for another program.
// CHECK-LABEL: llvm.func internal @work.entry
// CHECK: scf.while
// CHECK: llvm.cmpxchg
func.func @work(%data: i64, %all: i1, %amount: f32) {
  %address = arith.index_cast %data : i64 to index
  scf.while : () -> () {
    %goesOn = cpu.load %address if %all else %all : i1
    scf.condition(%goesOn)
  } do {
    scf.yield
  }
  %pointer = tt.int_to_ptr %data : i64 -> !tt.ptr<f32>
  %old = tt.atomic_rmw fadd, relaxed, gpu, %pointer, %amount : (!tt.ptr<f32>, f32) -> f32
  return
}
