// RUN: split-file %s %t
// RUN: not tilewright compile %t/wave.mlir --target=gfx1100 -o %t/out 2>&1 | FileCheck %t/wave.mlir
// RUN: not tilewright compile %t/view.mlir --target=gfx942 -o %t/out 2>&1 | FileCheck %t/view.mlir
// RUN: not tilewright compile %t/dot.mlir --target=gfx942 -o %t/out 2>&1 | FileCheck %t/dot.mlir

//--- wave.mlir
#one = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#two = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
module attributes {"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 64 : i32} {
  // CHECK: error: {{.*}}64{{.*}}32
  tt.func public @kernel() {
    %unused = ttg.local_alloc : () -> !ttg.memdesc<4xi32, #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>, #ttg.shared_memory, mutable>
    %0 = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32, #one>
    %1 = ttg.convert_layout %0 : tensor<128xi32, #one> -> tensor<128xi32, #two>
    tt.return
  }
}

//--- view.mlir
#one = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#two = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#rows = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 64], warpsPerCTA = [1, 1], order = [1, 0]}>
module attributes {"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 64 : i32} {
  tt.func public @kernel() {
    %unused = ttg.local_alloc : () -> !ttg.memdesc<4xi32, #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>, #ttg.shared_memory, mutable>
    %0 = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32, #one>
    %1 = ttg.convert_layout %0 : tensor<128xi32, #one> -> tensor<128xi32, #two>
    // CHECK: view.mlir:[[#@LINE+1]]:{{.*}} error: these layouts would move data between lanes
    %2 = tt.reshape %1 : tensor<128xi32, #two> -> tensor<2x64xi32, #rows>
    tt.return
  }
}

//--- dot.mlir
// K is half of the instruction's. With a buffer of its own, the kernel skips the pass that places dots.
#mfma = #amdg.mfma<{version = 3, warpsPerCTA = [1, 1], instrShape = [16, 16, 16], isTransposed = true}>
!a = tensor<16x8xf16, #ttg.dot_op<{opIdx = 0, parent = #mfma, kWidth = 2}>>
!b = tensor<8x16xf16, #ttg.dot_op<{opIdx = 1, parent = #mfma, kWidth = 2}>>
!c = tensor<16x16xf32, #mfma>
module attributes {"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 64 : i32} {
  tt.func public @kernel() {
    %unused = ttg.local_alloc : () -> !ttg.memdesc<4xi32, #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>, #ttg.shared_memory, mutable>
    %a = arith.constant dense<1.0> : !a
    %b = arith.constant dense<1.0> : !b
    %c = arith.constant dense<0.0> : !c
    // CHECK: dot.mlir:[[#@LINE+1]]:{{.*}} error: the target has no instruction for a dot
    %0 = tt.dot %a, %b, %c : !a * !b -> !c
    tt.return
  }
}
