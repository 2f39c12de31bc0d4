// RUN: tilewright-opt %s --cpu-plan-scratch | FileCheck %s

// The first buffer lives on through the select, to the end of the loop.
// CHECK: cpu.scratch_bytes = 192
// CHECK: cpu.scratch 100 at 0
// CHECK: cpu.scratch 4 at 128
// CHECK: cpu.scratch 64 at 0
func.func @lifetimes(%p: index, %mask: i1) {
  %first = cpu.scratch 100
  %either = arith.select %mask, %first, %p : index
  scf.for %i = %p to %p step %p {
    cpu.store %i, %either if %mask : index
    %second = cpu.scratch 4
    cpu.store %mask, %second if %mask : i1
  }
  %third = cpu.scratch 64
  cpu.store %p, %third if %mask : index
  return
}

// A microkernel may keep an address as an LLVM pointer, or pass it through a loop or a branch.
// CHECK-LABEL: @derived_addresses
// CHECK: cpu.scratch 1 at 0
// CHECK: cpu.scratch 2 at 64
// CHECK: cpu.scratch 3 at 128
// CHECK: cpu.scratch 4 at 192
func.func @derived_addresses(%p: index, %mask: i1) {
  %first = cpu.scratch 1
  %bits = arith.index_cast %first : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  %second = cpu.scratch 2
  %end = scf.for %i = %p to %p step %p iter_args(%cursor = %second) -> index {
    %next = arith.addi %cursor, %p : index
    scf.yield %next : index
  }
  %third = cpu.scratch 3
  %either = scf.if %mask -> index {
    scf.yield %third : index
  } else {
    scf.yield %p : index
  }
  %fourth = cpu.scratch 4
  cpu.store %mask, %fourth if %mask : i1
  llvm.store %mask, %pointer : i1, !llvm.ptr
  cpu.store %mask, %end if %mask : i1
  cpu.store %mask, %either if %mask : i1
  return
}

// A private function borrows from its caller, for the time of the call.
// CHECK-LABEL: @caller
// CHECK-SAME: cpu.scratch_bytes = 192
// CHECK: %[[OWN:.*]] = cpu.scratch 8 at 0
// CHECK: %[[LENT:.*]] = cpu.scratch 128 at 64
// CHECK: call @callee(%[[OWN]], %[[LENT]])
// CHECK: func.func private @callee(%arg0: index, %arg1: index) {
// CHECK: %[[SECOND:.*]] = arith.addi %arg1, %c64
// CHECK: cpu.store %[[SECOND]], %arg1
func.func @caller() {
  %own = cpu.scratch 8
  call @callee(%own) : (index) -> ()
  return
}
func.func private @callee(%p: index) {
  %true = arith.constant true
  %first = cpu.scratch 8
  %second = cpu.scratch 8
  cpu.store %second, %first if %true : index
  return
}
