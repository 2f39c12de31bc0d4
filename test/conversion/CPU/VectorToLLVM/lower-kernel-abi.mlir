// RUN: tilewright-opt %s --lower-kernel-abi | FileCheck %s

// CHECK: llvm.func internal @kernel.entry(%[[ARGS:.*]]: !llvm.ptr, %[[SCRATCH:.*]]: !llvm.ptr, %[[PROGRAM:.*]]: !llvm.ptr)
// CHECK: llvm.ptrtoint %[[SCRATCH]]
// CHECK: llvm.getelementptr %[[ARGS]][8]
// CHECK: llvm.getelementptr %[[PROGRAM]][16]
// CHECK: arith.constant 64 : index
// CHECK: llvm.call @twPrint(%[[PROGRAM]]
// CHECK: scf.if
// CHECK:   llvm.call @twAssertFail(%[[PROGRAM]]
// CHECK: llvm.mlir.global external constant @twKernel_kernel()
// CHECK: llvm.mlir.constant(2 : i32)
// CHECK: llvm.mlir.constant(128 : i64)
// CHECK: llvm.mlir.addressof @kernel.entry
func.func @kernel(%x: i64, %holds: i1) attributes {cpu.scratch_bytes = 128 : i64} {
  %count = tt.get_num_programs y : i32
  %buffer = cpu.scratch 64 at 64
  cpu.store %count, %buffer if %holds : i32
  cpu.print "x: %d"(%x)
  tt.assert %holds, "broken" : i1
  return
}
