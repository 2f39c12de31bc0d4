// RUN: tilewright-opt %s --convert-triton-to-linalg --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @load
// CHECK: linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK:   tt.load %in, %in_0 : !tt.ptr<f32>
tt.func @load(%p: tensor<8x!tt.ptr<f32>>, %mask: tensor<8xi1>) -> tensor<8xf32> {
  %0 = tt.load %p, %mask : tensor<8x!tt.ptr<f32>>
  tt.return %0 : tensor<8xf32>
}

// CHECK-LABEL: @shapes
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d1)>
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (0, d1)>
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>
// CHECK: tensor.collapse_shape
tt.func @shapes(%x: tensor<8xf32>) -> tensor<32xf32> {
  %0 = tt.expand_dims %x {axis = 0 : i32} : tensor<8xf32> -> tensor<1x8xf32>
  %1 = tt.broadcast %0 : tensor<1x8xf32> -> tensor<4x8xf32>
  %2 = tt.trans %1 {order = array<i32: 1, 0>} : tensor<4x8xf32> -> tensor<8x4xf32>
  %3 = tt.reshape %2 : tensor<8x4xf32> -> tensor<32xf32>
  tt.return %3 : tensor<32xf32>
}

// CHECK-LABEL: @dot
// CHECK: linalg.matmul ins(%arg0, %arg0 : tensor<8x8xf16>, tensor<8x8xf16>) outs(%arg1
tt.func @dot(%a: tensor<8x8xf16>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = tt.dot %a, %a, %c : tensor<8x8xf16> * tensor<8x8xf16> -> tensor<8x8xf32>
  tt.return %0 : tensor<8x8xf32>
}

// CHECK-LABEL: @extended_and_transposed
// CHECK: linalg.matmul indexing_maps = [{{.*}} -> (d0, d2)>, {{.*}} -> (d1, d2)>, {{.*}} -> (d0, d1)>]
// CHECK-SAME: ins(%arg0, %arg1 : tensor<8x4xbf16>, tensor<8x4xi8>)
tt.func @extended_and_transposed(%a: tensor<8x4xbf16>, %b: tensor<8x4xi8>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %lhs = arith.extf %a : tensor<8x4xbf16> to tensor<8x4xf32>
  %wide = arith.sitofp %b : tensor<8x4xi8> to tensor<8x4xf32>
  %rhs = tt.trans %wide {order = array<i32: 1, 0>} : tensor<8x4xf32> -> tensor<4x8xf32>
  %0 = tt.dot %lhs, %rhs, %c : tensor<8x4xf32> * tensor<4x8xf32> -> tensor<8x8xf32>
  tt.return %0 : tensor<8x8xf32>
}

// This conversion rounds, so it stays.
// CHECK-LABEL: @rounded
// CHECK: linalg.matmul ins({{.*}} : tensor<8x8xf16>, tensor<8x8xf16>)
tt.func @rounded(%a: tensor<8x8xi16>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %half = arith.sitofp %a : tensor<8x8xi16> to tensor<8x8xf16>
  %0 = tt.dot %half, %half, %c : tensor<8x8xf16> * tensor<8x8xf16> -> tensor<8x8xf32>
  tt.return %0 : tensor<8x8xf32>
}

// CHECK-LABEL: @running_sum
// CHECK: %[[SUM:.*]] = linalg.reduce ins(%arg0 : tensor<4x8xf32>) outs(%arg1 : tensor<4xf32>) dimensions = [1]
// CHECK: tt.return %[[SUM]]
tt.func @running_sum(%x: tensor<4x8xf32>, %total: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tt.reduce"(%x) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tt.reduce.return %sum : f32
  }) : (tensor<4x8xf32>) -> tensor<4xf32>
  %1 = arith.addf %total, %0 : tensor<4xf32>
  tt.return %1 : tensor<4xf32>
}

// CHECK-LABEL: @no_standard_combiner
// CHECK: "tt.reduce"
tt.func @no_standard_combiner(%x: tensor<8xf32>) -> f32 {
  %0 = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %twice = arith.addf %a, %a : f32
    tt.reduce.return %twice : f32
  }) : (tensor<8xf32>) -> f32
  tt.return %0 : f32
}

// CHECK-LABEL: @unsplat
// CHECK: %[[ZERO:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[ONLY:.*]] = tensor.extract %arg0[%[[ZERO]], %[[ZERO]]]
// CHECK-NEXT: tt.return %[[ONLY]]
tt.func @unsplat(%one: tensor<1x1xf32>) -> f32 {
  %0 = tt.unsplat %one : tensor<1x1xf32>
  tt.return %0 : f32
}

// CHECK-LABEL: @varied_constant
// CHECK-NEXT: arith.constant dense<[1, 2]>
// CHECK-NEXT: tt.return
tt.func @varied_constant() -> tensor<2xi32> {
  %0 = arith.constant dense<[1, 2]> : tensor<2xi32>
  tt.return %0 : tensor<2xi32>
}

// CHECK-LABEL: @print_pointer
// CHECK-NEXT: %[[BITS:.*]] = tt.ptr_to_int %arg0
// CHECK-NEXT: cpu.print {{.*}}(%[[BITS]])
tt.func @print_pointer(%p: !tt.ptr<f32>) {
  tt.print " p: " {hex = false, isSigned = array<i32: 0>} : %p : !tt.ptr<f32>
  tt.return
}
