// RUN: tilewright-opt %s \
// RUN:   --cpu-attach-machine='machine=#cpu.machine<scalable=true,registerBits=256,registers=32,maxGroup=8,matmulRows=7,matmulGroup=4>' \
// RUN:   | FileCheck %s
// RUN: not tilewright-opt %s --cpu-attach-machine='machine=7' 2>&1 | FileCheck %s --check-prefix=OTHER

// CHECK: module attributes {cpu.machine = #cpu.machine<scalable = true, registerBits = 256,
// OTHER: error: the option `machine` must be a #cpu.machine
module {}
