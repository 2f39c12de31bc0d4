// RUN: tilewright-opt %s --cpu-reshape-views | FileCheck %s

// CHECK-LABEL: @whole
// CHECK: cpu.load_view {{.*}} : tensor<4x16xf32>{{$}}
func.func @whole(%p: index, %n: index, %other: f32) -> tensor<4x16xf32> {
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %row = cpu.load_view %p strides[%c4] sizes[%c64] other %other : tensor<64xf32>
  %tile = tensor.expand_shape %row [[0, 1]] output_shape [4, 16] : tensor<64xf32> into tensor<4x16xf32>
  return %tile : tensor<4x16xf32>
}

// CHECK-LABEL: @masked_pairs
// CHECK: cpu.load_view {{.*}} : tensor<32x2xf32>{{$}}
func.func @masked_pairs(%p: index, %n: index, %other: f32) -> tensor<32x2xf32> {
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %c2 = arith.constant 2 : index
  %even = arith.muli %n, %c2 : index
  %row = cpu.load_view %p strides[%c4] sizes[%even] other %other : tensor<64xf32>
  %tile = tensor.expand_shape %row [[0, 1]] output_shape [32, 2] : tensor<64xf32> into tensor<32x2xf32>
  return %tile : tensor<32x2xf32>
}

// CHECK-LABEL: @mask_inside_a_row
// CHECK: tensor.expand_shape
func.func @mask_inside_a_row(%p: index, %n: index, %other: f32) -> tensor<4x16xf32> {
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %row = cpu.load_view %p strides[%c4] sizes[%n] other %other : tensor<64xf32>
  %tile = tensor.expand_shape %row [[0, 1]] output_shape [4, 16] : tensor<64xf32> into tensor<4x16xf32>
  return %tile : tensor<4x16xf32>
}
