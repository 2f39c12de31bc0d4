// RUN: tilewright-opt %s --convert-triton-to-linalg --cpu-lower-pointers --cpu-fuse --cpu-fuse=loads | FileCheck %s

// CHECK-LABEL: @joins_its_user
// CHECK: linalg.generic {{.*}}["reduction"]
// CHECK-NEXT: ^bb0
// CHECK: cpu.load
// CHECK-NEXT: arith.addf
tt.func @joins_its_user(%p: tensor<1x8x!tt.ptr<f32>>, %q: tensor<1x!tt.ptr<f32>>) {
  %x = tt.load %p : tensor<1x8x!tt.ptr<f32>>
  %sum = "tt.reduce"(%x) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<1x8xf32>) -> tensor<1xf32>
  tt.store %q, %sum : tensor<1x!tt.ptr<f32>>
  tt.return
}

// CHECK-LABEL: @stays_ahead_of_a_store
// CHECK: cpu.load
// CHECK-NEXT: linalg.yield
// CHECK: cpu.store
// CHECK: arith.addf
tt.func @stays_ahead_of_a_store(%p: tensor<8x!tt.ptr<f32>>, %q: !tt.ptr<f32>, %y: f32) {
  %x = tt.load %p : tensor<8x!tt.ptr<f32>>
  tt.store %q, %y : !tt.ptr<f32>
  %sum = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<8xf32>) -> f32
  tt.store %q, %sum : !tt.ptr<f32>
  tt.return
}
