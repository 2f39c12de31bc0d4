// RUN: cp %s %t.ttgir && not tilewright compile %t.ttgir --target=gfx942 -o %t 2>&1 | FileCheck %s

// A kernel with a buffer of its own skips the stage that would remove this wait.
// CHECK: :[[@LINE+5]]:5: error: 'tt.grid_dependency_wait' cannot be compiled for a GPU
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
module attributes {"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 64 : i32} {
  tt.func public @kernel() {
    %buffer = ttg.local_alloc : () -> !ttg.memdesc<64xf32, #shared, #ttg.shared_memory, mutable>
    tt.grid_dependency_wait
    tt.return
  }
}
