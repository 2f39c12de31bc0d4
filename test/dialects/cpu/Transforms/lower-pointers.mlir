// RUN: tilewright-opt %s --cpu-lower-pointers | FileCheck %s

// CHECK: func.func @copy(%arg0: index, %arg1: i32, %arg2: i1)
// CHECK: %[[COUNT:.*]] = arith.index_cast %arg1 : i32 to index
// CHECK: %[[BYTES:.*]] = arith.muli %[[COUNT]], %c2
// CHECK: %[[ADDRESS:.*]] = arith.addi %arg0, %[[BYTES]]
// CHECK: %[[X:.*]] = cpu.load %[[ADDRESS]] if %arg2 else %cst : f16
// CHECK-NOT: barrier
// CHECK: cpu.store %[[X]], %arg0 if %true : f16
tt.func @copy(%p: !tt.ptr<f16>, %i: i32, %mask: i1) {
  %q = tt.addptr %p, %i : !tt.ptr<f16>, i32
  %x = tt.load %q, %mask : !tt.ptr<f16>
  gpu.barrier
  tt.store %p, %x : !tt.ptr<f16>
  tt.return
}

// CHECK-LABEL: @fetch_again
// CHECK: cpu.load volatile %arg0
tt.func @fetch_again(%p: !tt.ptr<i32>) {
  %x = tt.load %p cacheModifier = cv : !tt.ptr<i32>
  tt.return
}
