// RUN: tilewright-opt %s --tt-expand-block-accesses=keep-descriptors --tt-expand-derived-ops | FileCheck %s --implicit-check-not='ptr<tensor'

// CHECK-LABEL: @only_block_pointers_expand
// CHECK: tt.make_tensor_descriptor %arg0, [%arg2 : i64], [%arg2]
// CHECK: scf.if {{.*}} -> (!tt.tensordesc
// CHECK: tt.descriptor_load %{{.*}}[%arg1]
// CHECK: tt.store {{.*}} : tensor<8x!tt.ptr<f32>>
tt.func @only_block_pointers_expand(%p: !tt.ptr<f32>, %i: i32, %n: i64, %c: i1) {
  %made = tt.make_tensor_descriptor %p, [%n : i64], [%n] : <f32>, <8xf32>
  %desc = scf.if %c -> !tt.tensordesc<8xf32> {
    scf.yield %made : !tt.tensordesc<8xf32>
  } else {
    %none = ub.poison : !tt.tensordesc<8xf32>
    scf.yield %none : !tt.tensordesc<8xf32>
  }
  %x = tt.descriptor_load %desc[%i] : !tt.tensordesc<8xf32> -> tensor<8xf32>
  %block = tt.make_tensor_ptr %p, [%n], [%n], [%i] {order = array<i32: 0>} : <tensor<8xf32>>
  tt.store %block, %x : !tt.ptr<tensor<8xf32>>
  tt.return
}
