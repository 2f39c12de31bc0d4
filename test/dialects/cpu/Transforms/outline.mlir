// RUN: tilewright-opt %s --split-input-file --cpu-outline --canonicalize | FileCheck %s

// The first two share a function. Their depths differ, so that is a parameter.
// CHECK-LABEL: @products
// CHECK: call @[[SHARED:[^(]*]](%arg0, %arg1, %arg2, %c8)
// CHECK: call @[[SHARED]](%arg1, %arg0, %arg2, %c16)
// CHECK: call @[[OWN:[^(]*]](%arg0, %arg2)
// CHECK: func.func private @[[SHARED]](
// CHECK: cpu.matmul %arg0 stride %c64, %arg1 stride %c64 {{.*}} sizes[%c16, %c16, %arg3]
// CHECK: func.func private @[[OWN]](
// CHECK: cpu.matmul %arg0 stride %c64, transposed %arg0
func.func @products(%a: index, %b: index, %c: index) {
  %8 = arith.constant 8 : index
  %16 = arith.constant 16 : index
  %s = arith.constant 64 : index
  cpu.matmul %a stride %s, %b stride %s init %c stride %s into %c stride %s
      sizes[%16, %16, %8] of [16, 16, 16] : f32, f32 to f32
  cpu.matmul %b stride %s, %a stride %s init %c stride %s into %c stride %s
      sizes[%16, %16, %16] of [16, 16, 16] : f32, f32 to f32
  cpu.matmul %a stride %s, transposed %a stride %s init %c stride %s into %c stride %s
      sizes[%16, %16, %16] of [16, 16, 16] : f32, f32 to f32
  return
}

// -----

// Eight steps are alike. The address that leads from one to the next stays in the caller.
// CHECK-LABEL: @steps
// CHECK: %[[NEXT:.*]] = arith.addi %arg0, %arg1
// CHECK: call @outlined.step(%c1_i32, %[[NEXT]], %arg2, %arg1)
// CHECK-COUNT-6: call @outlined.step
// CHECK: call @outlined.step(%c8_i32,
// CHECK: cpu.store
// CHECK: func.func private @outlined.step(
// CHECK-NEXT: cpu.store %arg0, %arg1 if %arg2
// CHECK-NEXT: call @outlined.product(%arg1, %arg3)
func.func @steps(%p0: index, %s: index, %mask: i1) {
  %p1 = arith.addi %p0, %s : index
  %c1 = arith.constant 1 : i32
  cpu.store %c1, %p1 if %mask : i32
  cpu.matmul %p1 stride %s, %s stride %s init %s stride %s into %s stride %s
      sizes[%s, %s, %s] of [4, 4, 4] : f32, f32 to f32
  %p2 = arith.addi %p1, %s : index
  %c2 = arith.constant 2 : i32
  cpu.store %c2, %p2 if %mask : i32
  cpu.matmul %p2 stride %s, %s stride %s init %s stride %s into %s stride %s
      sizes[%s, %s, %s] of [4, 4, 4] : f32, f32 to f32
  %p3 = arith.addi %p2, %s : index
  %c3 = arith.constant 3 : i32
  cpu.store %c3, %p3 if %mask : i32
  cpu.matmul %p3 stride %s, %s stride %s init %s stride %s into %s stride %s
      sizes[%s, %s, %s] of [4, 4, 4] : f32, f32 to f32
  %p4 = arith.addi %p3, %s : index
  %c4 = arith.constant 4 : i32
  cpu.store %c4, %p4 if %mask : i32
  cpu.matmul %p4 stride %s, %s stride %s init %s stride %s into %s stride %s
      sizes[%s, %s, %s] of [4, 4, 4] : f32, f32 to f32
  %p5 = arith.addi %p4, %s : index
  %c5 = arith.constant 5 : i32
  cpu.store %c5, %p5 if %mask : i32
  cpu.matmul %p5 stride %s, %s stride %s init %s stride %s into %s stride %s
      sizes[%s, %s, %s] of [4, 4, 4] : f32, f32 to f32
  %p6 = arith.addi %p5, %s : index
  %c6 = arith.constant 6 : i32
  cpu.store %c6, %p6 if %mask : i32
  cpu.matmul %p6 stride %s, %s stride %s init %s stride %s into %s stride %s
      sizes[%s, %s, %s] of [4, 4, 4] : f32, f32 to f32
  %p7 = arith.addi %p6, %s : index
  %c7 = arith.constant 7 : i32
  cpu.store %c7, %p7 if %mask : i32
  cpu.matmul %p7 stride %s, %s stride %s init %s stride %s into %s stride %s
      sizes[%s, %s, %s] of [4, 4, 4] : f32, f32 to f32
  %p8 = arith.addi %p7, %s : index
  %c8 = arith.constant 8 : i32
  cpu.store %c8, %p8 if %mask : i32
  cpu.matmul %p8 stride %s, %s stride %s init %s stride %s into %s stride %s
      sizes[%s, %s, %s] of [4, 4, 4] : f32, f32 to f32
  cpu.store %mask, %p8 if %mask : i1
  return
}
