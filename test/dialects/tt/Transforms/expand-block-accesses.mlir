// RUN: tilewright-opt %s --tt-expand-block-accesses --canonicalize | FileCheck %s --implicit-check-not='ptr<tensor' --implicit-check-not=tensordesc

// Only the offset changes, so only it is carried.
// CHECK-LABEL: @carried_block_pointer
// CHECK: scf.for {{.*}} -> (i64)
// CHECK: %[[AFTER_START:.*]] = arith.cmpi sge
// CHECK: %[[BEFORE_END:.*]] = arith.cmpi slt
// CHECK: %[[INSIDE:.*]] = arith.andi %[[AFTER_START]], %[[BEFORE_END]]
// CHECK: tt.store %{{.*}}, %arg3, %[[INSIDE]] : tensor<8x!tt.ptr<f32>>
tt.func @carried_block_pointer(%p: !tt.ptr<f32>, %n: i32, %size: i64, %x: tensor<8xf32>) {
  %zero = arith.constant 0 : i32
  %eight = arith.constant 8 : i32
  %first = tt.make_tensor_ptr %p, [%size], [%size], [%zero] {order = array<i32: 0>} : <tensor<8xf32>>
  %last = scf.for %i = %zero to %n step %eight iter_args(%block = %first) -> !tt.ptr<tensor<8xf32>> : i32 {
    tt.store %block, %x {boundaryCheck = array<i32: 0>} : !tt.ptr<tensor<8xf32>>
    %next = tt.advance %block, [%eight] : <tensor<8xf32>>
    scf.yield %next : !tt.ptr<tensor<8xf32>>
  }
  tt.return
}

// CHECK-LABEL: @nan_padding
// CHECK: %[[NAN:.*]] = arith.constant dense<0x7FC00000>
// CHECK: tt.load %{{.*}}, %{{.*}}, %[[NAN]]
tt.func @nan_padding(%p: !tt.ptr<f32>, %n: i32, %stride: i64) -> tensor<8xf32> {
  %0 = tt.make_tensor_descriptor %p, [%n], [%stride] {padding = 2 : i32} : <f32>, <8xf32>
  %1 = tt.descriptor_load %0[%n] : !tt.tensordesc<8xf32> -> tensor<8xf32>
  tt.return %1 : tensor<8xf32>
}

// CHECK-LABEL: @cache_modifier
// CHECK: tt.load {{.*}} cacheModifier = cg
tt.func @cache_modifier(%p: !tt.ptr<f32>, %n: i32, %stride: i64) -> tensor<8xf32> {
  %desc = tt.make_tensor_descriptor %p, [%n], [%stride] : <f32>, <8xf32>
  %0 = tt.descriptor_load %desc[%n] cacheModifier = cg : !tt.tensordesc<8xf32> -> tensor<8xf32>
  tt.return %0 : tensor<8xf32>
}

// CHECK-LABEL: @unsigned_maximum
// CHECK: tt.atomic_rmw umax
tt.func @unsigned_maximum(%p: !tt.ptr<i32>, %n: i32, %stride: i64, %x: tensor<8xi32>) {
  %0 = tt.make_tensor_descriptor %p, [%n], [%stride] : <i32>, <8xui32>
  tt.descriptor_reduce max, %0[%n], %x : !tt.tensordesc<8xui32>, tensor<8xi32>
  tt.return
}

// CHECK-LABEL: @integer_updates
// CHECK: tt.atomic_rmw add,
// CHECK: tt.atomic_rmw min,
// CHECK: tt.atomic_rmw max,
// CHECK: tt.atomic_rmw and,
// CHECK: tt.atomic_rmw or,
// CHECK: tt.atomic_rmw xor,
// CHECK: tt.atomic_rmw umin,
tt.func @integer_updates(%p: !tt.ptr<i32>, %n: i32, %stride: i64, %x: tensor<8xi32>) {
  %signed = tt.make_tensor_descriptor %p, [%n], [%stride] : <i32>, <8xsi32>
  tt.descriptor_reduce add, %signed[%n], %x : !tt.tensordesc<8xsi32>, tensor<8xi32>
  tt.descriptor_reduce min, %signed[%n], %x : !tt.tensordesc<8xsi32>, tensor<8xi32>
  tt.descriptor_reduce max, %signed[%n], %x : !tt.tensordesc<8xsi32>, tensor<8xi32>
  tt.descriptor_reduce and, %signed[%n], %x : !tt.tensordesc<8xsi32>, tensor<8xi32>
  tt.descriptor_reduce or, %signed[%n], %x : !tt.tensordesc<8xsi32>, tensor<8xi32>
  tt.descriptor_reduce xor, %signed[%n], %x : !tt.tensordesc<8xsi32>, tensor<8xi32>
  %unsigned = tt.make_tensor_descriptor %p, [%n], [%stride] : <i32>, <8xui32>
  tt.descriptor_reduce min, %unsigned[%n], %x : !tt.tensordesc<8xui32>, tensor<8xi32>
  tt.return
}
