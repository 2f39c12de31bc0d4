// DEFINE: %{unit} = scalable = false, registerBits = 128, registers = 16, maxGroup = 2
// RUN: tilewright-opt %s \
// RUN:   --cpu-attach-machine='machine={#cpu.machine<%{unit}, microkernels = [#cpu.vector_fma<rows = 6, group = 2>]>}' \
// RUN:   | tilewright-opt | FileCheck %s
// CHECK: module attributes {cpu.machine = #cpu.machine<scalable = false, registerBits = 128, registers = 16, maxGroup = 2,
// CHECK-SAME: microkernels = [#cpu.vector_fma<rows = 6, group = 2>]>}

// RUN: not tilewright-opt %s --cpu-attach-machine=machine=3 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: the option `machine` must be a #cpu.machine

// RUN: not tilewright-opt %s --cpu-attach-machine='machine={#cpu.machine<%{unit}, microkernels = [unit]>}' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIST
// LIST: unit is not a microkernel

// RUN: not tilewright-opt %s --cpu-attach-machine='machine={#cpu.vector_fma<rows = 0, group = 2>}' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EMPTY
// EMPTY: a block needs at least one row and one register
module {}
