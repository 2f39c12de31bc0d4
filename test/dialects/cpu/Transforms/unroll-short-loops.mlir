// RUN: tilewright-opt %s --cpu-unroll-short-loops --canonicalize --cse | FileCheck %s

module attributes {cpu.machine = #cpu.machine<scalable = true, registerBits = 256, registers = 32, maxGroup = 8, maxFields = 8>} {

// Both rows share one load, and add to the total once.
// CHECK-LABEL: @marked
// CHECK: scf.parallel (%{{[a-z0-9]*}}) =
// CHECK: cpu.load
// CHECK-NOT: cpu.load
// CHECK: arith.addf
// CHECK-NEXT: cpu.accumulate
// CHECK-NOT: cpu.accumulate
func.func @marked(%x: index, %total: index, %other: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %true = arith.constant true
  scf.parallel (%row, %i) = (%c0, %c0) to (%c2, %c64) step (%c1, %c1) {
    %offset = arith.muli %i, %c4 : index
    %from = arith.addi %x, %offset : index
    %value = cpu.load %from if %true else %other : f32
    cpu.accumulate addf %value into %total : f32
  } {cpu.unrolled = 0 : index}
  return
}

// CHECK-LABEL: @halved_index
// CHECK: scf.if
// CHECK: arith.divsi
// CHECK: else
// CHECK: scf.parallel {{.*}} to (%c32)
// CHECK-NOT: arith.divsi
// CHECK: cpu.load
// CHECK-NOT: cpu.load
// CHECK-COUNT-2: cpu.store
func.func @halved_index(%x: index, %y: index, %start: index, %other: i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %true = arith.constant true
  scf.parallel (%i) = (%c0) to (%c64) step (%c1) {
    %k = arith.addi %start, %i : index
    %half = arith.divsi %k, %c2 : index
    %from = arith.addi %x, %half : index
    %to = arith.addi %y, %i : index
    %value = cpu.load %from if %true else %other : i8
    cpu.store %value, %to if %true : i8
  }
  return
}

}
