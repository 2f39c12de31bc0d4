// RUN: tilewright-opt %s --vectorize-rows=remarks --canonicalize --verify-diagnostics | FileCheck %s

module attributes {cpu.machine = #cpu.machine<scalable = true, registerBits = 256, registers = 32, maxGroup = 8>} {

// CHECK-LABEL: @copy
// CHECK: scf.for
// CHECK:   cpu.vector_load %{{[0-9]+}} : index -> vector<[16]xf32>
// CHECK: scf.if
// CHECK:   cpu.vector_load %{{.*}} length %[[REST:.*]] -> vector<[16]xf32>
// CHECK:   cpu.vector_store {{.*}} stride %c12 length %[[REST]]
func.func @copy(%x: index, %y: index, %n: index, %other: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c12 = arith.constant 12 : index
  %true = arith.constant true
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %near = arith.muli %i, %c4 : index
    %far = arith.muli %i, %c12 : index
    %from = arith.addi %x, %near : index
    %to = arith.addi %y, %far : index
    %value = cpu.load %from if %true else %other : f32
    // expected-remark @+1 {{this store is strided: its elements are 12 bytes apart}}
    cpu.store %value, %to if %true : f32
  }
  return
}

// Addresses take 64 bits, which halves the lanes. The sum is reduced once.
// CHECK-LABEL: @gather_sum
// CHECK: cpu.vector_load %{{.*}} : vector<[8]xindex> length %[[USED:.*]] -> vector<[8]xf32>
// CHECK: scf.for {{.*}} -> (vector<[8]xf32>)
// CHECK: cpu.merge
// CHECK: cpu.reduce addf {{.*}} length %[[USED]]
// CHECK-NOT: cpu.reduce
func.func @gather_sum(%x: index, %total: index, %n: index, %other: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %from = arith.xori %x, %i : index
    // expected-remark @+1 {{this load is a gather}}
    %value = cpu.load %from if %true else %other : f32
    cpu.accumulate addf %value into %total : f32
  }
  return
}

// CHECK-LABEL: @uniform_sum
// CHECK-NOT: vector
// CHECK: %[[ALL:.*]] = arith.mulf %arg0
// CHECK: cpu.accumulate addf %[[ALL]] into %arg1
func.func @uniform_sum(%value: f32, %total: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    cpu.accumulate addf %value into %total : f32
  }
  return
}

// CHECK-LABEL: @column_sum
// CHECK: %[[OLD:.*]] = cpu.vector_load
// CHECK: %[[NEW:.*]] = scf.for {{.*}} iter_args(%{{.*}} = %[[OLD]])
// CHECK: cpu.vector_store %[[NEW]]
func.func @column_sum(%n: index, %value: i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %row) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    cpu.accumulate addi %value into %i : i8
  }
  return
}

// CHECK-LABEL: @short_rows
// CHECK: %[[LENGTH:.*]] = cpu.strip_length %{{.*}} for vector<[4]xi32>
// CHECK: scf.for
// CHECK:   cpu.vector_store {{.*}} length %[[LENGTH]]
func.func @short_rows(%y: index, %rows: index, %value: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %true = arith.constant true
  scf.parallel (%i, %row) = (%c0, %c0) to (%c16, %rows) step (%c1, %c1) {
    %down = arith.muli %row, %y : index
    %along = arith.muli %i, %c4 : index
    %to = arith.addi %down, %along : index
    cpu.store %value, %to if %true : f32
  }
  return
}

}
