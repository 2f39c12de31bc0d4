// RUN: tilewright-opt %s --cpu-unroll-taps | FileCheck %s

// CHECK-LABEL: @few
// CHECK-NOT: scf.for
// CHECK-COUNT-3: tt.load
// CHECK-NOT: tt.load
tt.func @few(%p: tensor<8x!tt.ptr<f32>>, %start: tensor<8xf32>) -> tensor<8xf32> {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %end = arith.constant 3 : i32
  %sum = scf.for %i = %c0 to %end step %c1 iter_args(%old = %start) -> tensor<8xf32> : i32 {
    %tap = tt.load %p : tensor<8x!tt.ptr<f32>>
    %new = arith.addf %old, %tap : tensor<8xf32>
    scf.yield %new : tensor<8xf32>
  }
  tt.return %sum : tensor<8xf32>
}

// CHECK-LABEL: @many
// CHECK: scf.for
tt.func @many(%p: tensor<8x!tt.ptr<f32>>, %start: tensor<8xf32>) -> tensor<8xf32> {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %end = arith.constant 10 : i32
  %sum = scf.for %i = %c0 to %end step %c1 iter_args(%old = %start) -> tensor<8xf32> : i32 {
    %tap = tt.load %p : tensor<8x!tt.ptr<f32>>
    %new = arith.addf %old, %tap : tensor<8xf32>
    scf.yield %new : tensor<8xf32>
  }
  tt.return %sum : tensor<8xf32>
}
