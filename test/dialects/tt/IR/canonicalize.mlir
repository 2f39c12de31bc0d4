// RUN: tilewright-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @rearranged_splat
// CHECK-NEXT: tt.splat %arg0 : f32 -> tensor<4x2xf32>
// CHECK-NEXT: tt.return
tt.func @rearranged_splat(%x: f32) -> tensor<4x2xf32> {
  %0 = tt.splat %x : f32 -> tensor<4xf32>
  %1 = tt.expand_dims %0 {axis = 0 : i32} : tensor<4xf32> -> tensor<1x4xf32>
  %2 = tt.broadcast %1 : tensor<1x4xf32> -> tensor<2x4xf32>
  %3 = tt.trans %2 {order = array<i32: 1, 0>} : tensor<2x4xf32> -> tensor<4x2xf32>
  tt.return %3 : tensor<4x2xf32>
}

// CHECK-LABEL: @two_transposes
// CHECK-NEXT: tt.trans %arg0 {order = array<i32: 2, 1, 0>}
// CHECK-NEXT: tt.return
tt.func @two_transposes(%x: tensor<2x4x8xf32>) -> tensor<8x4x2xf32> {
  %0 = tt.trans %x {order = array<i32: 1, 2, 0>} : tensor<2x4x8xf32> -> tensor<4x8x2xf32>
  %1 = tt.trans %0 {order = array<i32: 1, 0, 2>} : tensor<4x8x2xf32> -> tensor<8x4x2xf32>
  tt.return %1 : tensor<8x4x2xf32>
}

// CHECK-LABEL: @constant_masks
// CHECK-NEXT: %[[LOADED:.*]] = tt.load %arg0 : !tt.ptr<f32>
// CHECK-NEXT: tt.store %arg0, %[[LOADED]] : !tt.ptr<f32>
// CHECK-NEXT: tt.return %arg1
tt.func @constant_masks(%p: !tt.ptr<f32>, %other: f32) -> f32 {
  %true = arith.constant true
  %false = arith.constant false
  %0 = tt.load %p, %true, %other : !tt.ptr<f32>
  tt.store %p, %0, %true : !tt.ptr<f32>
  tt.store %p, %other, %false : !tt.ptr<f32>
  %1 = tt.load %p, %false, %other : !tt.ptr<f32>
  tt.return %1 : f32
}

// CHECK-LABEL: @unused_loads
// CHECK-NEXT: tt.load %arg0 {isVolatile = true}
// CHECK-NEXT: tt.return
tt.func @unused_loads(%p: !tt.ptr<f32>) {
  %0 = tt.load %p : !tt.ptr<f32>
  %1 = tt.load %p {isVolatile = true} : !tt.ptr<f32>
  tt.return
}

// CHECK-LABEL: @unused_opaque_operations
// CHECK-NEXT: tt.extern_elementwise {{.*}} pure = false
// CHECK-NEXT: tt.elementwise_inline_asm "kept"
// CHECK-NEXT: tt.return
tt.func @unused_opaque_operations(%x: f32) {
  %0 = tt.extern_elementwise %x {libname = "", libpath = "", symbol = "__nv_expf", pure = true} : (f32) -> f32
  %1 = tt.extern_elementwise %x {libname = "", libpath = "", symbol = "__nv_expf", pure = false} : (f32) -> f32
  %2 = tt.elementwise_inline_asm "dropped" {constraints = "", packed_element = 1 : i32, pure = true} %x : f32 -> f32
  %3 = tt.elementwise_inline_asm "kept" {constraints = "", packed_element = 1 : i32, pure = false} %x : f32 -> f32
  tt.return
}
