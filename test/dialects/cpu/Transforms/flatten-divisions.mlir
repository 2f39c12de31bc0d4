// RUN: tilewright-opt %s --cpu-flatten-divisions --canonicalize | FileCheck %s

// CHECK-LABEL: @tap
// CHECK: llvm.intr.expect
// CHECK: arith.divsi
// CHECK: else
// CHECK: scf.parallel
// CHECK-NOT: arith.{{(div|rem)}}si
// CHECK-DAG: cpu.inside
// CHECK-DAG: arith.cmpi ule, {{.*}} : i32
// CHECK-NOT: arith.{{(div|rem)}}si
// CHECK: cpu.store
func.func @tap(%x: index, %y: index, %start: index, %height: index, %width: index, %other: i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %true = arith.constant true
  scf.parallel (%i) = (%c0) to (%c64) step (%c1) {
    %at = arith.addi %start, %i : index
    %row = arith.divsi %at, %width : index
    %column = arith.remsi %at, %width : index
    %right = arith.addi %column, %c1 : index
    %hasRow = arith.cmpi slt, %row, %height : index
    %hasColumn = arith.cmpi slt, %right, %width : index
    %inside = arith.andi %hasRow, %hasColumn : i1
    %rowStart = arith.muli %row, %width : index
    %offset = arith.addi %rowStart, %right : index
    %from = arith.addi %x, %offset : index
    %to = arith.addi %y, %i : index
    %value = cpu.load %from if %inside else %other : i8
    cpu.store %value, %to if %true : i8
  }
  return
}
