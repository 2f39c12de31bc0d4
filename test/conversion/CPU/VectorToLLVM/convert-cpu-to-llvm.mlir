// RUN: tilewright-opt %s --convert-cpu-to-llvm | FileCheck %s

// CHECK-LABEL: @one_block_of_lanes
// CHECK: llvm.shufflevector {{.*}} : vector<[1]xi64>
llvm.func @one_block_of_lanes(%x: i64) -> vector<[1]xi64> {
  %0 = vector.broadcast %x : i64 to vector<[1]xi64>
  llvm.return %0 : vector<[1]xi64>
}

// CHECK-LABEL: @high_product
// CHECK: llvm.lshr {{.*}} : vector<[4]xi64>
llvm.func @high_product(%x: vector<[4]xi32>) -> vector<[4]xi32> {
  %low, %high = arith.mului_extended %x, %x : vector<[4]xi32>
  llvm.return %high : vector<[4]xi32>
}

// CHECK-LABEL: @unlikely
// CHECK-NOT: expect
// CHECK: llvm.cond_br %{{.*}} weights([1, 2000])
llvm.func @unlikely(%rare: i1, %other: i1, %p: !llvm.ptr) {
  %false = arith.constant false
  %hint = llvm.intr.expect %rare, %false : i1
  %both = arith.andi %hint, %other : i1
  scf.if %both {
    llvm.store %p, %p : !llvm.ptr, !llvm.ptr
  }
  llvm.return
}
