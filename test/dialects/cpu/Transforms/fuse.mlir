// RUN: tilewright-opt %s --convert-triton-to-linalg --cpu-lower-pointers --cpu-fuse | FileCheck %s

// The exponential is computed once, in the sum's nest, which also keeps it.
// CHECK-LABEL: @softmax
// CHECK: %[[SUM:.*]]:2 = linalg.generic {{.*}}["reduction"]} ins(%arg0 :
// CHECK-NEXT: ^bb0
// CHECK-NEXT: math.exp
// CHECK-NEXT: arith.addf
// CHECK-NOT: math.exp
// CHECK: linalg.generic {{.*}} ins(%[[SUM]]#1, %arg1 :
// CHECK-NOT: math.exp
// CHECK: arith.divf
// CHECK: cpu.store
tt.func @softmax(%x: tensor<8xf32>, %p: tensor<8x!tt.ptr<f32>>, %mask: i1) {
  %e = math.exp %x : tensor<8xf32>
  %sum = "tt.reduce"(%e) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %0 = arith.addf %a, %b : f32
    tt.reduce.return %0 : f32
  }) : (tensor<8xf32>) -> f32
  %sums = tt.splat %sum : f32 -> tensor<8xf32>
  %y = arith.divf %e, %sums : tensor<8xf32>
  tt.store %p, %y : tensor<8x!tt.ptr<f32>>
  tt.return
}

// CHECK-LABEL: @addresses_are_recomputed
// CHECK: linalg.index
// CHECK: cpu.load
// CHECK: linalg.index
// CHECK: cpu.store
// CHECK-NOT: linalg.generic
tt.func @addresses_are_recomputed(%base: !tt.ptr<f32>) {
  %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %bases = tt.splat %base : !tt.ptr<f32> -> tensor<8x!tt.ptr<f32>>
  %p = tt.addptr %bases, %range : tensor<8x!tt.ptr<f32>>, tensor<8xi32>
  %x = tt.load %p : tensor<8x!tt.ptr<f32>>
  tt.store %p, %x : tensor<8x!tt.ptr<f32>>
  tt.return
}
