// RUN: tilewright-opt %s --cpu-prefetch-runs | FileCheck %s --implicit-check-not=intr.prefetch

// CHECK-LABEL: @the_busiest_loop_fetches_each_line
// CHECK: cpu.vector_load
// CHECK: scf.for
// CHECK: getelementptr {{.*}}[4096]
// CHECK-NEXT: intr.prefetch{{.*}}rw = 0
// CHECK-NEXT: getelementptr {{.*}}[4160]
// CHECK-NEXT: intr.prefetch{{.*}}rw = 0
// CHECK-NEXT: cpu.vector_load
// CHECK: intr.prefetch{{.*}}rw = 1
// CHECK-NEXT: cpu.vector_store
func.func @the_busiest_loop_fetches_each_line(%x: index, %y: index, %start: index, %end: index, %step: index) {
  %scratch = cpu.scratch 4096 at 0
  scf.for %i = %start to %end step %step {
    %from = arith.addi %x, %i : index
    %to = arith.addi %scratch, %i : index
    %0 = cpu.vector_load %from : index -> vector<32xf32>
    cpu.vector_store %0 : vector<32xf32>, %to : index
  }
  scf.for %i = %start to %end step %step {
    %from = arith.addi %x, %i : index
    %to = arith.addi %y, %i : index
    %0 = cpu.vector_load %from : index -> vector<32xf32>
    %1 = arith.truncf %0 : vector<32xf32> to vector<32xf16>
    cpu.vector_store %1 : vector<32xf16>, %to : index
  }
  return
}

// CHECK-LABEL: @rows_and_strides_are_left_alone
func.func @rows_and_strides_are_left_alone(%x: index, %start: index, %end: index, %step: index) {
  scf.for %row = %start to %end step %step {
    %first = arith.addi %x, %row : index
    %0 = cpu.vector_load %first : index stride %step -> vector<16xf32>
    scf.for %i = %start to %end step %step {
      %to = arith.addi %first, %i : index
      cpu.vector_store %0 : vector<16xf32>, %to : index
    }
  }
  return
}
