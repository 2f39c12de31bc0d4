// RUN: tilewright-opt %s --split-input-file --vectorize-matmul --cpu-plan-scratch --canonicalize \
// RUN:   --verify-diagnostics | FileCheck %s

// Two blocks of seven rows, then one of two.
// CHECK-LABEL: @scalable
// CHECK: scf.for %{{.*}} = %c0 to %c14 step %c7
// CHECK-COUNT-28: vector.fma {{.*}} : vector<[8]xf32>
// CHECK-COUNT-7: cpu.vector_store {{.*}} length
// CHECK-COUNT-8: vector.fma
// CHECK-NOT: vector.fma
module attributes {cpu.machine = #cpu.machine<scalable = true, registerBits = 256, registers = 32, maxGroup = 8,
    microkernels = [#cpu.vector_fma<rows = 7, group = 4>]>} {
  func.func @scalable(%a: index, %b: index, %c: index, %stride: index) {
    %m = arith.constant 16 : index
    %n = arith.constant 64 : index
    %k = arith.constant 4 : index
    cpu.matmul %a stride %stride, %b stride %stride init %c : index into %c
        sizes[%m, %n, %k] of [16, 64, 4] : f32 to f32
    return
  }
}

// -----

// CHECK-LABEL: @widening
// CHECK: %[[ROW:.*]] = cpu.vector_load %{{.*}} -> vector<16xi8>
// CHECK: arith.extsi %[[ROW]] : vector<16xi8> to vector<16xi32>
// CHECK: arith.muli {{.*}} : vector<16xi32>
module attributes {cpu.machine = #cpu.machine<scalable = false, registerBits = 256, registers = 16, maxGroup = 2,
    microkernels = [#cpu.vector_fma<rows = 6, group = 2>]>} {
  func.func @widening(%a: index, %b: index, %c: index, %stride: index, %init: i32) {
    %size = arith.constant 32 : index
    cpu.matmul %a stride %stride, %b stride %stride init %init : i32 into %c
        sizes[%size, %size, %size] of [32, 32, 32] : i8 to i32
    return
  }
}

// -----

// The right panel is packed, and the products read it without a length.
// The second product's panel is shorter, and takes the same place.
// CHECK-LABEL: @slow_masks
// CHECK-SAME: cpu.scratch_bytes = 2176
// CHECK: %[[STRIP:.*]] = cpu.scratch 2048 at 128
// CHECK: scf.if
// CHECK:   cpu.vector_load %{{[^ ]*}} : index -> vector<16xf16>
// CHECK: else
// CHECK:   cpu.vector_load %{{[^ ]*}} : index length %{{.*}} -> vector<16xf16>
// CHECK: scf.if
// CHECK-COUNT-6: cpu.vector_load %{{[^ ]*}} : index -> vector<16xf32>
// CHECK: else
// CHECK-COUNT-6: cpu.vector_load %{{[^ ]*}} : index length
// CHECK: scf.for {{.*}} iter_args({{.*}}, %[[ROW:[^ ]*]] = %[[STRIP]])
// CHECK:   cpu.vector_load %[[ROW]] : index -> vector<16xf32>
// CHECK-NOT: length
// CHECK: scf.if
// CHECK-COUNT-6: cpu.vector_store {{.*}} : index{{$}}
// CHECK: else
// CHECK-COUNT-6: cpu.vector_store {{.*}} length
// CHECK: cpu.scratch 256 at 128

// A tile of eight rows does not repay a copy.
// CHECK-LABEL: @few_rows
// CHECK-SAME: cpu.scratch_bytes = 0
// CHECK: return

// Nor does a taller one, if at run time only one block of it is valid.
// CHECK-LABEL: @few_valid_rows
// CHECK: %[[MANY:.*]] = arith.cmpi sgt, %arg5, %c6
// CHECK: scf.if %[[MANY]]
// CHECK:   cpu.vector_load {{.*}} -> vector<16xf16>
// CHECK:   vector.fma
// CHECK: else
// CHECK:   cpu.vector_load {{.*}} -> vector<16xf16>
// CHECK-NOT: cpu.vector_store
// CHECK:   vector.fma
module attributes {cpu.machine = #cpu.machine<scalable = false, registerBits = 256, registers = 16, maxGroup = 2, slowMasks = true,
    microkernels = [#cpu.vector_fma<rows = 6, group = 2, widensHalves = true>]>} {
  func.func @slow_masks(%a: index, %b: index, %c: index, %stride: index, %n: index, %init: f32)
      attributes {cpu.scratch_bytes = 128} {
    %m = arith.constant 16 : index
    %k = arith.constant 32 : index
    %short = arith.constant 4 : index
    cpu.matmul %a stride %stride, %b stride %stride init %c : index into %c
        sizes[%m, %n, %k] of [16, 32, 32] : f16 to f32
    cpu.matmul %a stride %stride, %b stride %stride init %init : f32 into %c
        sizes[%m, %n, %short] of [16, 32, 4] : f32 to f32
    return
  }

  func.func @few_rows(%a: index, %b: index, %c: index, %stride: index, %n: index, %init: f32) {
    %size = arith.constant 8 : index
    cpu.matmul %a stride %stride, %b stride %stride init %init : f32 into %c
        sizes[%size, %n, %size] of [8, 32, 8] : f32 to f32
    return
  }

  func.func @few_valid_rows(%a: index, %b: index, %c: index, %stride: index, %init: f32, %m: index) {
    %size = arith.constant 32 : index
    cpu.matmul %a stride %stride, %b stride %stride init %init : f32 into %c
        sizes[%m, %size, %size] of [32, 32, 32] : f16 to f32
    return
  }
}

// -----

// expected-error @+1 {{the module has no 'cpu.machine' attribute}}
func.func @no_machine() {
  return
}

// -----

module attributes {cpu.machine = #cpu.machine<scalable = false, registerBits = 256, registers = 16, maxGroup = 2,
    microkernels = [#cpu.vector_fma<rows = 6, group = 2>]>} {
  func.func @no_microkernel(%a: index, %size: index) {
    // expected-error @+1 {{the machine has no microkernel that multiplies 'f16' into 'f32' in this shape}}
    cpu.matmul %a stride %size, %a stride %size init %a : index into %a
        sizes[%size, %size, %size] of [32, 32, 32] : f16 to f32
    return
  }
}

// -----

module attributes {cpu.machine = #cpu.machine<scalable = true, registerBits = 256, registers = 16, maxGroup = 2, slowMasks = true,
    microkernels = [#cpu.vector_fma<rows = 6, group = 2>]>} {
  func.func @panel_of_unknown_size(%a: index, %size: index) {
    // expected-error @+1 {{cannot pack a panel of scalable width}}
    cpu.matmul %a stride %size, %a stride %size init %a : index into %a
        sizes[%size, %size, %size] of [32, 32, 32] : f32 to f32
    return
  }
}
