// RUN: tilewright-opt --help | FileCheck %s --check-prefix=HELP
// HELP: Pass Pipelines:
// HELP-DAG: --gfx942-ttgir
// HELP-DAG: --gfx942-llir
// HELP-DAG: --host-linalg
// HELP-DAG: --host-vector
// HELP-DAG: --interpreter-ttir

// RUN: tilewright-opt %s --gfx942-ttir --gfx942-ttgir='num-warps=2 kpack=2' --dump-pass-pipeline 2>&1 | FileCheck %s
// CHECK: ttg-fit-tiles{{.*}}amdg-place-matrix-dots{chip=gfx942 kpack=2
// CHECK: "ttg.num-warps" = 2

// RUN: not tilewright-opt %s --gfx942-ttgir=num-wraps=2 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: did you mean 'num_warps'?
// RUN: not tilewright-opt %s --gfx942-ttgir=num-warps=32 2>&1 | FileCheck %s --check-prefix=VALUE
// VALUE: num_warps is 32, but a program on gfx942 has at most 16 warps
// RUN: not tilewright-opt %s --host-vector=cpu=abacus 2>&1 | FileCheck %s --check-prefix=PROCESSOR
// PROCESSOR: processor 'abacus'

tt.func public @nothing() {
  tt.return
}
