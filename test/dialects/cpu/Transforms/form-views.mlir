// RUN: tilewright-opt %s --convert-triton-to-linalg --cpu-lower-pointers --cpu-fuse --cpu-find-bounds \
// RUN:   --cpu-form-views --cse | FileCheck %s

// CHECK-LABEL: @lower_bound
// CHECK: cpu.store_view %{{.*}}, %arg0 strides[%c4] sizes[%c8] starts[%{{.*}}]
tt.func @lower_bound(%base: !tt.ptr<i32>, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %ns = tt.splat %n : i32 -> tensor<8xi32>
  %mask = arith.cmpi sge, %range, %ns : tensor<8xi32>
  %bases = tt.splat %base : !tt.ptr<i32> -> tensor<8x!tt.ptr<i32>>
  %p = tt.addptr %bases, %range : tensor<8x!tt.ptr<i32>>, tensor<8xi32>
  tt.store %p, %range, %mask : tensor<8x!tt.ptr<i32>>
  tt.return
}

// CHECK-LABEL: @views
// CHECK: %[[SIZE:.*]] = arith.minsi %{{.*}}, %c8
// CHECK: %[[AT:.*]] = cpu.load_view %arg0 strides[%c4] sizes[%[[SIZE]]] other %c0_i32 : tensor<8xi32>
// CHECK: linalg.generic {{.*}} ins(%[[AT]]
// CHECK:   cpu.load
// CHECK: cpu.store_view %{{.*}}, %arg0 strides[%c4] sizes[%c8]
tt.func @views(%base: !tt.ptr<i32>, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %ns = tt.splat %n : i32 -> tensor<8xi32>
  %mask = arith.cmpi slt, %range, %ns : tensor<8xi32>
  %bases = tt.splat %base : !tt.ptr<i32> -> tensor<8x!tt.ptr<i32>>
  %p = tt.addptr %bases, %range : tensor<8x!tt.ptr<i32>>, tensor<8xi32>
  %at = tt.load %p, %mask : tensor<8x!tt.ptr<i32>>
  %q = tt.addptr %bases, %at : tensor<8x!tt.ptr<i32>>, tensor<8xi32>
  %x = tt.load %q : tensor<8x!tt.ptr<i32>>
  tt.store %p, %x : tensor<8x!tt.ptr<i32>>
  tt.return
}

// Nothing says that `start + i` stays below the largest integer.
// CHECK-LABEL: @may_wrap
// CHECK: %[[MASK_WRAPS:.*]] = arith.cmpi sgt, %arg1, %c2147483640_i32
// CHECK: %[[SIZE:.*]] = arith.select %[[MASK_WRAPS]], %c8,
// CHECK: %[[WRAPS:.*]] = arith.ori %{{.*}}, %[[MASK_WRAPS]]
// CHECK: cpu.store_view {{.*}} sizes[%[[SIZE]]] : tensor<8xi32> unless %[[WRAPS]] {
// CHECK:   %[[MASK:.*]] = arith.cmpi slt, %{{.*}}, %arg2
// CHECK:   cpu.element %{{.*}} if %[[MASK]]
tt.func @may_wrap(%base: !tt.ptr<i32>, %start: i32, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %starts = tt.splat %start : i32 -> tensor<8xi32>
  %at = arith.addi %starts, %range : tensor<8xi32>
  %ns = tt.splat %n : i32 -> tensor<8xi32>
  %mask = arith.cmpi slt, %at, %ns : tensor<8xi32>
  %bases = tt.splat %base : !tt.ptr<i32> -> tensor<8x!tt.ptr<i32>>
  %p = tt.addptr %bases, %at : tensor<8x!tt.ptr<i32>>, tensor<8xi32>
  tt.store %p, %range, %mask : tensor<8x!tt.ptr<i32>>
  tt.return
}

// Only the rows below %m are stored, and in those `row % m` is `row`.
// CHECK-LABEL: @clamped_factor
// CHECK: %[[LHS:.*]] = cpu.load_view %arg0 strides[%c4, %c0] sizes[%{{.*}}, %c8] {{.*}} unless
// CHECK:   arith.remsi
// CHECK: linalg.matmul ins(%[[LHS]],
tt.func @clamped_factor(%base: !tt.ptr<f32>, %m: i32, %rhs: tensor<8x8xf32>) {
  %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %column = tt.expand_dims %range {axis = 1 : i32} : tensor<8xi32> -> tensor<8x1xi32>
  %rows = tt.broadcast %column : tensor<8x1xi32> -> tensor<8x8xi32>
  %ms = tt.splat %m : i32 -> tensor<8x8xi32>
  %bases = tt.splat %base : !tt.ptr<f32> -> tensor<8x8x!tt.ptr<f32>>
  %clamped = arith.remsi %rows, %ms : tensor<8x8xi32>
  %from = tt.addptr %bases, %clamped : tensor<8x8x!tt.ptr<f32>>, tensor<8x8xi32>
  %lhs = tt.load %from : tensor<8x8x!tt.ptr<f32>>
  %zeros = arith.constant dense<0.0> : tensor<8x8xf32>
  %result = tt.dot %lhs, %rhs, %zeros : tensor<8x8xf32> * tensor<8x8xf32> -> tensor<8x8xf32>
  %to = tt.addptr %bases, %rows : tensor<8x8x!tt.ptr<f32>>, tensor<8x8xi32>
  %mask = arith.cmpi slt, %rows, %ms : tensor<8x8xi32>
  tt.store %to, %result, %mask : tensor<8x8x!tt.ptr<f32>>
  tt.return
}
