// RUN: tilewright-opt %s --vectorize-rows --canonicalize | FileCheck %s

module attributes {cpu.machine = #cpu.machine<scalable = true, registerBits = 256, registers = 32, maxGroup = 8, maxFields = 8,
    costs = <arithmetic = 1, divide = 28, contiguous = 2, segment = 3, strided = 1, indexed = 1, reduction = 21, latency = 5>>} {

// CHECK-LABEL: @swap_pairs
// CHECK: %[[PAIR:.*]]:2 = cpu.segment_load {{.*}} -> vector<[8]xf32>, vector<[8]xf32>
// CHECK: cpu.segment_store(%[[PAIR]]#1, %[[PAIR]]#0 :
func.func @swap_pairs(%x: index, %n: index, %other: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %true = arith.constant true
  %c8 = arith.constant 8 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %offset = arith.muli %i, %c8 : index
    %even = arith.addi %x, %offset : index
    %odd = arith.addi %even, %c4 : index
    %a = cpu.load %even if %true else %other : f32
    %b = cpu.load %odd if %true else %other : f32
    cpu.store %a, %odd if %true : f32
    cpu.store %b, %even if %true : f32
  }
  return
}

// CHECK-LABEL: @shared_divisor
// CHECK: cpu.reduce andi
// CHECK: arith.divf {{.*}} : f32
// CHECK: scf.if
// CHECK: arith.divf {{.*}} : vector
// CHECK: else
// CHECK-COUNT-2: math.fma
func.func @shared_divisor(%x: index, %n: index, %divisor: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %true = arith.constant true
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %offset = arith.muli %i, %c4 : index
    %at = arith.addi %x, %offset : index
    %value = cpu.load %at if %true else %divisor : f32
    %quotient = arith.divf %value, %divisor : f32
    cpu.store %quotient, %at if %true : f32
  }
  return
}

// One quotient is the same in all the rows, and is computed ahead of them.
// CHECK-LABEL: @partly_shared_divisor
// CHECK: cpu.reduce andi
// CHECK: scf.for
// CHECK: cpu.reduce andi
func.func @partly_shared_divisor(%x: index, %y: index, %divisor: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %c80 = arith.constant 80 : index
  %true = arith.constant true
  scf.parallel (%i, %row) = (%c0, %c0) to (%c16, %c4) step (%c1, %c1) {
    %offset = arith.muli %i, %c4 : index
    %skipped = arith.muli %row, %c80 : index
    %from = arith.addi %x, %offset : index
    %start = arith.addi %y, %skipped : index
    %to = arith.addi %start, %offset : index
    %shared = cpu.load %from if %true else %divisor : f32
    %own = cpu.load %to if %true else %divisor : f32
    %0 = arith.divf %shared, %divisor : f32
    %1 = arith.divf %own, %divisor : f32
    %sum = arith.addf %0, %1 : f32
    cpu.store %sum, %to if %true : f32
  }
  return
}

// CHECK-LABEL: @search
// CHECK: scf.while
// CHECK: cpu.find_first
// CHECK-NOT: cpu.reduce
func.func @search(%x: index, %first: index, %n: index, %sought: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %true = arith.constant true
  %none = arith.constant -1 : i32
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %offset = arith.muli %i, %c4 : index
    %at = arith.addi %x, %offset : index
    %value = cpu.load %at if %true else %sought : f32
    %matches = arith.cmpf oeq, %value, %sought : f32
    %position = arith.index_cast %i : index to i32
    %candidate = arith.select %matches, %position, %none : i32
    cpu.accumulate minu %candidate into %first : i32
  }
  return
}

// One register is a short chain's worth of latency, so two chains take turns.
// CHECK-LABEL: @chains
// CHECK-COUNT-2: arith.mulf
// CHECK-COUNT-2: arith.addf
func.func @chains(%x: index, %a: f32, %b: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %true = arith.constant true
  %c8 = arith.constant 8 : index
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    %offset = arith.muli %i, %c4 : index
    %at = arith.addi %x, %offset : index
    %value = cpu.load %at if %true else %a : f32
    %0 = arith.mulf %value, %a : f32
    %1 = arith.addf %0, %a : f32
    %2 = arith.mulf %value, %b : f32
    %3 = arith.addf %2, %b : f32
    %4 = arith.subf %1, %3 : f32
    cpu.store %4, %at if %true : f32
  }
  return
}

}
