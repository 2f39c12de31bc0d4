// RUN: tilewright-opt %s \
// RUN:   --convert-linalg-to-loops='scalar-constraints=r vector-constraints=vr vector-setup="set ${0} {1} {2}"' \
// RUN:   | FileCheck %s

module attributes {cpu.machine = #cpu.machine<scalable = true, registerBits = 256, registers = 32, maxGroup = 8>} {

// CHECK-LABEL: @packed_scalars
// CHECK: scf.for {{.*}} step %c4
// CHECK: %[[WORD:.*]] = llvm.inline_asm has_side_effects {{.*}}"swap $0, $1", "=r,r" %{{.*}} : (i32) -> i32
// CHECK: cpu.store %[[WORD]]
func.func @packed_scalars(%base: index, %one: index, %size: index, %other: i8) {
  %x = cpu.load_view %base strides [%one] sizes [%size] other %other : tensor<64xi8>
  %y = tt.elementwise_inline_asm "swap $0, $1" {constraints = "=r,r", packed_element = 4 : i32, pure = false} %x : tensor<64xi8> -> tensor<64xi8>
  return
}

// The narrowest operand has `pack` registers, and the length is the last operand.
// CHECK-LABEL: @vectors
// CHECK: %[[X:.*]] = cpu.vector_load {{.*}} length %[[LENGTH:.*]] -> vector<[16]xi8>
// CHECK: llvm.inline_asm {{.*}}"set $2 8 2\0Awiden $0, $1", "=&^vr,^vr,r" %[[X]], %{{.*}} -> vector<[16]xi16>
// CHECK: cpu.vector_store {{.*}} length %[[LENGTH]]
func.func @vectors(%base: index, %one: index, %size: index, %other: i8) {
  %x = cpu.load_view %base strides [%one] sizes [%size] other %other : tensor<64xi8>
  %y = tt.elementwise_inline_asm "widen $0, $1" {constraints = "=vr,vr", packed_element = 2 : i32, pure = false} %x : tensor<64xi8> -> tensor<64xi16>
  return
}

}
