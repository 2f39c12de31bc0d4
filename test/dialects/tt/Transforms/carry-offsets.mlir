// RUN: tilewright-opt %s --tt-carry-offsets --cse | FileCheck %s
// RUN: tilewright-opt %s --tt-carry-offsets=tiles-in-registers | FileCheck %s --check-prefix=ADDITIONS

!pointers = tensor<64x!tt.ptr<f32>>

// CHECK-LABEL: @advance
// CHECK: %[[END:.*]] = scf.for {{.*}} iter_args(%[[OFFSET:.*]] = %c0_i64) -> (i64)
// CHECK:   %[[SPLAT:.*]] = tt.splat %[[OFFSET]]
// CHECK:   %[[TILE:.*]] = tt.addptr %arg0, %[[SPLAT]]
// CHECK:   tt.store %[[TILE]]
// CHECK:   %[[STEP:.*]] = arith.extsi %arg1 : i32 to i64
// CHECK:   %[[NEXT:.*]] = arith.addi %[[OFFSET]], %[[STEP]]
// CHECK:   scf.yield %[[NEXT]]
// CHECK: tt.splat %[[END]]
tt.func @advance(%start: tensor<8x!tt.ptr<i32>>, %n: i32, %x: tensor<8xi32>) {
  %step = tt.splat %n : i32 -> tensor<8xi32>
  %end = scf.for %i = %n to %n step %n iter_args(%p = %start) -> tensor<8x!tt.ptr<i32>> : i32 {
    tt.store %p, %x : tensor<8x!tt.ptr<i32>>
    %next = tt.addptr %p, %step : tensor<8x!tt.ptr<i32>>, tensor<8xi32>
    scf.yield %next : tensor<8x!tt.ptr<i32>>
  }
  tt.store %end, %x : tensor<8x!tt.ptr<i32>>
  tt.return
}

// CHECK-LABEL: @uneven_steps
// CHECK: scf.for {{.*}} -> (tensor<8xi32>)
tt.func @uneven_steps(%x: tensor<8xi32>, %n: i32) -> tensor<8xi32> {
  %end = scf.for %i = %n to %n step %n iter_args(%sum = %x) -> tensor<8xi32> : i32 {
    %next = arith.addi %sum, %x : tensor<8xi32>
    scf.yield %next : tensor<8xi32>
  }
  tt.return %end : tensor<8xi32>
}

// CHECK-LABEL: @subtract_and_add_on_the_left
// CHECK: scf.for {{.*}} iter_args(%[[OFFSET:.*]] = %c0_i32{{.*}}) -> (i32)
// CHECK:   %[[RAISED:.*]] = arith.addi %[[OFFSET]], %c3_i32 : i32
// CHECK:   %[[NEXT:.*]] = arith.subi %[[RAISED]], %arg1 : i32
// CHECK:   scf.yield %[[NEXT]]
// ADDITIONS-LABEL: @subtract_and_add_on_the_left
// ADDITIONS: iter_args(%{{.*}} = %arg0) -> (tensor<8xi32>)
tt.func @subtract_and_add_on_the_left(%x: tensor<8xi32>, %n: i32) -> tensor<8xi32> {
  %three = arith.constant dense<3> : tensor<8xi32>
  %step = tt.splat %n : i32 -> tensor<8xi32>
  %end = scf.for %i = %n to %n step %n iter_args(%left = %x) -> tensor<8xi32> : i32 {
    %lowered = arith.subi %left, %step : tensor<8xi32>
    %next = arith.addi %three, %lowered : tensor<8xi32>
    scf.yield %next : tensor<8xi32>
  }
  tt.return %end : tensor<8xi32>
}

// CHECK-LABEL: @nested_loops
// CHECK-SAME: (%[[START:.*]]: tensor<64x!tt.ptr<f32>>,
tt.func @nested_loops(%start: !pointers, %x: tensor<64xf32>, %lower: i32, %upper: i32, %step: i32) -> !pointers {
  %constant = arith.constant dense<64> : tensor<64xi32>
  %variable = tt.splat %step : i32 -> tensor<64xi32>
  // CHECK: %[[TOTAL:.*]] = scf.for {{.*}} -> (i64)
  %0 = scf.for %i = %lower to %upper step %step iter_args(%outer = %start) -> !pointers : i32 {
    // CHECK: %[[INNER:.*]] = scf.for {{.*}} iter_args(%[[OFFSET:.*]] = %c0_i64{{.*}}) -> (i64)
    %1 = scf.for %j = %lower to %upper step %step iter_args(%inner = %outer) -> !pointers : i32 {
      // CHECK: tt.store
      tt.store %inner, %x : !pointers
      // CHECK: arith.addi %[[OFFSET]], %c64_i64
      %next = tt.addptr %inner, %constant : !pointers, tensor<64xi32>
      scf.yield %next : !pointers
    }
    // CHECK: arith.extsi
    // CHECK: arith.addi {{.*}}%[[INNER]]
    %next = tt.addptr %1, %variable : !pointers, tensor<64xi32>
    scf.yield %next : !pointers
  }
  // CHECK: tt.splat %[[TOTAL]]
  tt.return %0 : !pointers
}
