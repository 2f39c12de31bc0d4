// RUN: tilewright-opt %s --convert-triton-to-linalg --cpu-lower-pointers --cpu-fuse | FileCheck %s

module attributes {cpu.machine = #cpu.machine<scalable = true, registerBits = 256, registers = 32, maxGroup = 8, maxFields = 8>} {

// The sum of each pair joins the nest, which then relies on being unrolled.
// CHECK-LABEL: @normalize_pairs
// CHECK: linalg.generic {{.*}}cpu.unrolled = 1
// CHECK: arith.addf
// CHECK: arith.divf
// CHECK-NOT: linalg.generic
tt.func @normalize_pairs(%x: tensor<16x2xf32>, %p: tensor<16x2x!tt.ptr<f32>>) {
  %e = math.exp %x : tensor<16x2xf32>
  %sum = "tt.reduce"(%e) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<16x2xf32>) -> tensor<16xf32>
  %column = tt.expand_dims %sum {axis = 1 : i32} : tensor<16xf32> -> tensor<16x1xf32>
  %sums = tt.broadcast %column : tensor<16x1xf32> -> tensor<16x2xf32>
  %y = arith.divf %e, %sums : tensor<16x2xf32>
  tt.store %p, %y : tensor<16x2x!tt.ptr<f32>>
  tt.return
}

}
