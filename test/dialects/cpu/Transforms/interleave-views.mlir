// RUN: tilewright-opt %s --cpu-interleave-views | FileCheck %s

module attributes {cpu.machine = #cpu.machine<scalable = true, registerBits = 256, registers = 32, maxGroup = 8, maxFields = 8>} {

// CHECK-LABEL: @pairs
// CHECK: cpu.store_view {{.*}}, %arg1 strides[%c4{{.*}}, %c8] {{.*}} : tensor<2x16xf32>
// CHECK-NOT: cpu.store_view
func.func @pairs(%even: tensor<16xf32>, %p: index, %odd: tensor<16xf32>) {
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %next = arith.addi %p, %c4 : index
  cpu.store_view %even, %p strides[%c8] sizes[%c16] : tensor<16xf32>
  cpu.store_view %odd, %next strides[%c8] sizes[%c16] : tensor<16xf32>
  return
}

// CHECK-LABEL: @load_between
// CHECK-COUNT-2: cpu.store_view {{.*}} : tensor<16xf32>
func.func @load_between(%even: tensor<16xf32>, %p: index, %other: f32) {
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %next = arith.addi %p, %c4 : index
  cpu.store_view %even, %p strides[%c8] sizes[%c16] : tensor<16xf32>
  %odd = cpu.load_view %p strides[%c4] sizes[%c16] other %other : tensor<16xf32>
  cpu.store_view %odd, %next strides[%c8] sizes[%c16] : tensor<16xf32>
  return
}

// The offsets are neighbours unless the second one wraps around.
// CHECK-LABEL: @narrow_offsets
// CHECK: cpu.store_view {{.*}} : tensor<2x16xf32> unless
func.func @narrow_offsets(%even: tensor<16xf32>, %offset: i32, %odd: tensor<16xf32>) {
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %four = arith.constant 4 : i32
  %later = arith.addi %offset, %four : i32
  %p = arith.index_cast %offset : i32 to index
  %next = arith.index_cast %later : i32 to index
  cpu.store_view %even, %p strides[%c8] sizes[%c16] : tensor<16xf32>
  cpu.store_view %odd, %next strides[%c8] sizes[%c16] : tensor<16xf32>
  return
}

}
