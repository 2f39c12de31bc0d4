// RUN: tilewright-opt %s --convert-linalg-to-loops --canonicalize --cse | FileCheck %s

#id = affine_map<(i) -> (i)>

// The view is copied only if it overlaps the store without being the same.
// CHECK-LABEL: @overlap_test
// CHECK: %[[OVERLAPS:.*]] = arith.cmpi ule
// CHECK: %[[DIFFERS:.*]] = arith.cmpi ne, %arg0, %arg1
// CHECK: %[[COPIES:.*]] = arith.andi %[[OVERLAPS]], %[[DIFFERS]]
// CHECK: %[[COPY:.*]] = cpu.scratch 256
// CHECK: %[[RARELY:.*]] = llvm.intr.expect %[[COPIES]], %false
// CHECK: scf.if %[[RARELY]]
// CHECK: arith.select %[[COPIES]], %[[COPY]], %arg0
// CHECK-NOT: cpu.scratch
// CHECK: scf.parallel {{.*}} to (%arg2)
// CHECK:   arith.negf
// CHECK:   cpu.store
// CHECK-NOT: scf.parallel
func.func @overlap_test(%x: index, %y: index, %n: index, %other: f32) {
  %c4 = arith.constant 4 : index
  %0 = cpu.load_view %x strides[%c4] sizes[%n] other %other : tensor<64xf32>
  %empty = tensor.empty() : tensor<64xf32>
  %1 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%0 : tensor<64xf32>) outs(%empty : tensor<64xf32>) {
  ^bb0(%in: f32, %out: f32):
    %negated = arith.negf %in : f32
    linalg.yield %negated : f32
  } -> tensor<64xf32>
  cpu.store_view %1, %y strides[%c4] sizes[%n] : tensor<64xf32>
  return
}

// Nothing is known of a scalar store's address, so the view is copied first.
// CHECK-LABEL: @other_write
// CHECK-NOT: scf.if
// CHECK: cpu.scratch
// CHECK: scf.parallel
// CHECK: cpu.store %arg3, %arg1
func.func @other_write(%x: index, %y: index, %n: index, %other: f32, %mask: i1) {
  %c4 = arith.constant 4 : index
  %0 = cpu.load_view %x strides[%c4] sizes[%n] other %other : tensor<64xf32>
  cpu.store %other, %y if %mask : f32
  cpu.store_view %0, %y strides[%c4] sizes[%n] : tensor<64xf32>
  return
}

// One buffer, operands in place, and only the part that is stored.
// CHECK-LABEL: @product_in_a_loop
// CHECK: %[[SPAN:.*]]:4 = scf.for
// CHECK-NOT: cpu.
// CHECK: scf.yield
// CHECK: %[[ROW:.*]] = cpu.scratch 64
// CHECK: %[[SUM:.*]] = cpu.scratch 1024
// CHECK: %[[DEPTH:.*]] = arith.select %[[SPAN]]#0, %[[SPAN]]#3, %c0
// CHECK: cpu.matmul %[[SPAN]]#1 stride %arg2, %[[SPAN]]#2 stride %arg2 init %[[ROW]] stride %c0
// CHECK-SAME: into %[[SUM]] stride %c64 sizes[%arg3, %arg4, %[[DEPTH]]]
// CHECK: %[[END:.*]] = arith.select %[[SPAN]]#0, %c0, %arg5
// CHECK: scf.for %{{.*}} = %c0 to %[[END]]
// CHECK-NEXT: cpu.matmul %arg0 stride %arg2, %arg1 stride %arg2 init %[[SUM]] stride %c64
// CHECK-SAME: into %[[SUM]] stride %c64 sizes[%arg3, %arg4, %arg5]
// CHECK-NEXT: }
func.func @product_in_a_loop(%a: index, %b: index, %stride: index, %m: index, %n: index, %k: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<16x16xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<16x16xf32>) -> tensor<16x16xf32>
  %c = scf.for %i = %c0 to %k step %c4 iter_args(%sum = %init) -> tensor<16x16xf32> {
    %lhs = cpu.load_view %a strides[%stride, %c4] sizes[%m, %k] other %zero : tensor<16x16xf32>
    %rhs = cpu.load_view %b strides[%stride, %c4] sizes[%k, %n] other %zero : tensor<16x16xf32>
    %next = linalg.matmul ins(%lhs, %rhs : tensor<16x16xf32>, tensor<16x16xf32>)
        outs(%sum : tensor<16x16xf32>) -> tensor<16x16xf32>
    scf.yield %next : tensor<16x16xf32>
  }
  cpu.store_view %c, %a strides[%stride, %c4] sizes[%m, %n] : tensor<16x16xf32>
  return
}

// A store that wraps goes to scratch, and is scattered from there.
// CHECK-LABEL: @wrapped_store
// CHECK: %[[BUFFER:.*]] = cpu.scratch 256
// CHECK: arith.select %arg3, %[[BUFFER]], %arg0
// CHECK: scf.parallel
// CHECK: %[[RARELY:.*]] = llvm.intr.expect %arg3, %false
// CHECK: scf.if %[[RARELY]]
// CHECK:   scf.for
// CHECK:     %[[ADDRESS:.*]] = arith.xori %arg0
// CHECK:     cpu.store %{{.*}}, %[[ADDRESS]] if %arg4
func.func @wrapped_store(%y: index, %n: index, %value: f32, %wraps: i1, %mask: i1) {
  %c4 = arith.constant 4 : index
  %empty = tensor.empty() : tensor<64xf32>
  %tile = linalg.fill ins(%value : f32) outs(%empty : tensor<64xf32>) -> tensor<64xf32>
  cpu.store_view %tile, %y strides[%c4] sizes[%n] : tensor<64xf32> unless %wraps {
  ^bb0(%i: index):
    %address = arith.xori %y, %i : index
    cpu.element %address if %mask
  }
  return
}

// A combiner that commutes folds the tile onto itself, with no spare buffer.
// CHECK-LABEL: @commuting_reduction
// CHECK: cpu.scratch
// CHECK-NOT: cpu.scratch
// CHECK: return
func.func @commuting_reduction(%x: index, %n: index, %other: i32) -> i32 {
  %c4 = arith.constant 4 : index
  %0 = cpu.load_view %x strides[%c4] sizes[%n] other %other : tensor<64xi32>
  %1 = "tt.reduce"(%0) <{axis = 0 : i32}> ({
  ^bb0(%a: i32, %b: i32):
    %product = arith.muli %a, %b : i32
    tt.reduce.return %product : i32
  }) : (tensor<64xi32>) -> i32
  return %1 : i32
}
