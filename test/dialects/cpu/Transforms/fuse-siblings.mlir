// RUN: tilewright-opt %s --cpu-fuse-siblings | FileCheck %s

!t = tensor<8xf32>
#same = affine_map<(i) -> (i)>
#traits = {indexing_maps = [#same, #same, #same], iterator_types = ["parallel"]}

// CHECK-LABEL: @neighbours
// CHECK: %[[BOTH:.*]]:2 = linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK: %[[SUM:.*]] = arith.addf
// CHECK: arith.mulf %[[SUM]],
// CHECK: return %[[BOTH]]#0, %[[BOTH]]#1
func.func @neighbours(%x: !t, %y: !t) -> (!t, !t) {
  %sum = linalg.generic #traits ins(%x, %y : !t, !t) outs(%x : !t) {
  ^bb0(%l: f32, %r: f32, %out: f32):
    %0 = arith.addf %l, %r : f32
    linalg.yield %0 : f32
  } -> !t
  %product = linalg.generic #traits ins(%sum, %y : !t, !t) outs(%x : !t) {
  ^bb0(%l: f32, %r: f32, %out: f32):
    %0 = arith.mulf %l, %r : f32
    linalg.yield %0 : f32
  } -> !t
  return %sum, %product : !t, !t
}

// CHECK-LABEL: @needed_in_between
// CHECK-COUNT-2: linalg.generic
func.func @needed_in_between(%x: !t, %y: !t, %i: index) -> (f32, !t) {
  %sum = linalg.generic #traits ins(%x, %y : !t, !t) outs(%x : !t) {
  ^bb0(%l: f32, %r: f32, %out: f32):
    %0 = arith.addf %l, %r : f32
    linalg.yield %0 : f32
  } -> !t
  %element = tensor.extract %sum[%i] : !t
  %product = linalg.generic #traits ins(%x, %y : !t, !t) outs(%x : !t) {
  ^bb0(%l: f32, %r: f32, %out: f32):
    %0 = arith.mulf %l, %r : f32
    linalg.yield %0 : f32
  } -> !t
  return %element, %product : f32, !t
}
