// RUN: tilewright-opt %s --split-input-file --vectorize-matmul --cpu-plan-scratch --canonicalize \
// RUN:   --verify-diagnostics | FileCheck %s

module attributes {cpu.machine = #cpu.machine<scalable = true, registerBits = 256, registers = 32, maxGroup = 8,
    microkernels = [#cpu.vector_fma<rows = 7, group = 4, widensHalves = true>]>} {
  // Two blocks of six rows, then one of four. Each row of %b is loaded a step early.
  // CHECK-LABEL: @scalable
  // CHECK: scf.for %{{.*}} = %c0 to %c12 step %c6
  // CHECK-COUNT-6: cpu.vector_load
  // CHECK: %[[FIRST:.*]] = cpu.vector_load
  // CHECK: %[[SECOND:.*]] = cpu.vector_load
  // CHECK-COUNT-5: vector.fma %{{.*}}, %[[FIRST]], {{.*}} : vector<[8]xf32>
  // CHECK-COUNT-6: vector.fma %{{.*}}, %[[SECOND]],
  // CHECK-COUNT-12: vector.fma
  // CHECK-COUNT-6: cpu.vector_store {{.*}} length
  // CHECK-COUNT-16: vector.fma
  // CHECK-NOT: vector.fma
  // With long registers, half the group holds a whole row.
  // CHECK: } else {
  // CHECK: vector.fma {{.*}} : vector<[4]xf32>
  func.func @scalable(%a: index, %b: index, %c: index, %s: index) {
    %m = arith.constant 16 : index
    %n = arith.constant 64 : index
    %k = arith.constant 4 : index
    cpu.matmul %a stride %s, %b stride %s init %c stride %s into %c stride %s
        sizes[%m, %n, %k] of [16, 64, 4] : f32, f32 to f32
    return
  }

  // A long depth is cut into slices, and halves are extended only by the multiplication.
  // CHECK-LABEL: @deep_halves
  // CHECK: scf.for %{{.*}} = %c0 to %{{.*}} step %c512
  // CHECK: cpu.vector_load {{.*}} -> vector<[8]xf16>
  // CHECK-COUNT-2: "llvm.vp.fpext"
  // CHECK: "llvm.vp.fma"
  func.func @deep_halves(%a: index, %b: index, %c: index, %s: index, %k: index) {
    %m = arith.constant 16 : index
    %n = arith.constant 64 : index
    cpu.matmul %a stride %s, %b stride %s init %c stride %s into %c stride %s
        sizes[%m, %n, %k] of [16, 64, 32] : f16, f16 to f32
    return
  }

  // One valid row gets longer vectors.
  // CHECK-LABEL: @few_valid_rows
  // CHECK: %[[ONE:.*]] = arith.cmpi eq, %arg4, %c1
  // CHECK: scf.if %[[ONE]]
  // CHECK:   vector.fma {{.*}} : vector<[16]xf32>
  // CHECK: else
  // CHECK:   vector.fma {{.*}} : vector<[8]xf32>
  func.func @few_valid_rows(%a: index, %b: index, %c: index, %s: index, %m: index) {
    %n = arith.constant 64 : index
    %k = arith.constant 4 : index
    cpu.matmul %a stride %s, %b stride %s init %c stride %s into %c stride %s
        sizes[%m, %n, %k] of [16, 64, 4] : f32, f32 to f32
    return
  }

  // Four sums run along the depth, and nothing is copied.
  // CHECK-LABEL: @one_row_transposed
  // CHECK-SAME: cpu.scratch_bytes = 0
  // CHECK-COUNT-4: cpu.reduce addf
  // CHECK-NOT: cpu.vector_store
  func.func @one_row_transposed(%a: index, %b: index, %c: index, %s: index, %k: index) {
    %m = arith.constant 1 : index
    %n = arith.constant 64 : index
    cpu.matmul %a stride %s, transposed %b stride %s init %c stride %s into %c stride %s
        sizes[%m, %n, %k] of [1, 64, 32] : f32, f32 to f32
    return
  }

  // CHECK-LABEL: @many_rows_transposed
  // CHECK: %[[PANEL:.*]] = cpu.scratch 8192
  // CHECK: cpu.vector_store {{.*}} stride
  // CHECK: vector.fma
  // CHECK-NOT: cpu.reduce
  func.func @many_rows_transposed(%a: index, %b: index, %c: index, %s: index) {
    %m = arith.constant 64 : index
    %n = arith.constant 64 : index
    %k = arith.constant 32 : index
    cpu.matmul %a stride %s, transposed %b stride %s init %c stride %s into %c stride %s
        sizes[%m, %n, %k] of [64, 64, 32] : f32, f32 to f32
    return
  }
}

// -----

module attributes {cpu.machine = #cpu.machine<scalable = false, registerBits = 256, registers = 16, maxGroup = 2,
    slowMasks = true, microkernels = [#cpu.vector_fma<rows = 6, group = 2>]>} {
  // Both right panels are packed and extended, and the products read them without a length.
  // CHECK-LABEL: @slow_masks
  // CHECK: cpu.scratch 4096
  // CHECK: scf.if
  // CHECK:   cpu.vector_load %{{[^ ]*}} : index -> vector<16xi8>
  // CHECK:   arith.extsi {{.*}} to vector<16xi32>
  // CHECK: else
  // CHECK:   cpu.vector_load %{{[^ ]*}} : index length %{{.*}} -> vector<16xi8>
  // CHECK: scf.for {{.*}} iter_args({{.*}}, %[[ROW:[^ ]*]] = %{{[^ ]*}}) ->
  // CHECK:   cpu.vector_load %[[ROW]] : index -> vector<16xi32>
  // CHECK:   arith.muli {{.*}} : vector<16xi32>
  func.func @slow_masks(%a: index, %b: index, %c: index, %s: index, %n: index) {
    %m = arith.constant 16 : index
    %k = arith.constant 32 : index
    cpu.matmul %a stride %s, %b stride %s init %c stride %s into %c stride %s
        sizes[%m, %n, %k] of [16, 32, 32] : i8, i8 to i32
    return
  }

  // A tile of eight rows does not repay a copy.
  // CHECK-LABEL: @few_rows
  // CHECK-SAME: cpu.scratch_bytes = 0
  func.func @few_rows(%a: index, %b: index, %c: index, %s: index) {
    %m = arith.constant 8 : index
    %n = arith.constant 32 : index
    %k = arith.constant 8 : index
    cpu.matmul %a stride %s, %b stride %s init %c stride %s into %c stride %s
        sizes[%m, %n, %k] of [8, 32, 8] : f32, f32 to f32
    return
  }

  // No microkernel takes these, so both are copied as floats. Shuffles transpose the right one.
  // CHECK-LABEL: @mixed_types
  // CHECK: scf.parallel
  // CHECK:   arith.extf %{{.*}} : bf16 to f32
  // CHECK: arith.sitofp %{{.*}} : vector<8xi8> to vector<8xf32>
  // CHECK: vector.shuffle %{{.*}} [0, 8, 1, 9, 4, 12, 5, 13]
  // CHECK: vector.fma {{.*}} : vector<16xf32>
  func.func @mixed_types(%a: index, %b: index, %c: index, %s: index) {
    %m = arith.constant 32 : index
    %n = arith.constant 32 : index
    %k = arith.constant 32 : index
    cpu.matmul %a stride %s, transposed %b stride %s init %c stride %s into %c stride %s
        sizes[%m, %n, %k] of [32, 32, 32] : bf16, i8 to f32
    return
  }
}

// -----

// expected-error @+1 {{the module has no 'cpu.machine' attribute}}
func.func @no_machine() {
  return
}

// -----

module attributes {cpu.machine = #cpu.machine<scalable = false, registerBits = 256, registers = 16, maxGroup = 2>} {
  func.func @no_microkernel(%a: index, %s: index) {
    // expected-error @+1 {{the machine has no microkernel that multiplies 'f16' into 'f32' in this shape}}
    cpu.matmul %a stride %s, %a stride %s init %a stride %s into %a stride %s
        sizes[%s, %s, %s] of [32, 32, 32] : f16, f16 to f32
    return
  }
}
