// RUN: tilewright-opt %s --ttg-split-tiles=subtile-bits=2048 | FileCheck %s

// A branch moves into the loop over subtiles, where each side yields a subtile.

// CHECK-LABEL: @branch(
// CHECK-SAME: %[[FLAG:[^:]*]]: i1
// CHECK-NOT: scf.if
// CHECK: scf.for
// CHECK:   %[[CHOSEN:.*]] = scf.if %[[FLAG]] -> (tensor<64xi32>)
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %[[RANGE:[^,]*]], %{{.*}} : tensor<64xi32>
// CHECK-NEXT: scf.yield %[[SUM]]
// CHECK-NEXT: else
// CHECK-NEXT: scf.yield %[[RANGE]]
// CHECK:   tt.store %{{.*}}, %[[CHOSEN]]
tt.func @branch(%flag: i1, %out: !tt.ptr<i32>) {
  %range = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %chosen = scf.if %flag -> tensor<256xi32> {
    %twice = arith.addi %range, %range : tensor<256xi32>
    scf.yield %twice : tensor<256xi32>
  } else {
    scf.yield %range : tensor<256xi32>
  }
  %base = tt.splat %out : !tt.ptr<i32> -> tensor<256x!tt.ptr<i32>>
  %at = tt.addptr %base, %range : tensor<256x!tt.ptr<i32>>, tensor<256xi32>
  tt.store %at, %chosen : tensor<256x!tt.ptr<i32>>
  tt.return
}
