// RUN: tilewright-opt %s --split-input-file --verify-diagnostics \
// RUN:   --ttg-set-workgroup='num-warps=4 warp-size=32 max-grid-lanes=4096' | FileCheck %s

// CHECK: tt.max_programs = 32 : i64, "ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 32 : i32
module {}

// -----

// CHECK: "ttg.num-warps" = 2 : i32
module attributes {"ttg.num-warps" = 2 : i32} {}

// -----

// expected-error @+1 {{laid out for warps of 64 lanes, but the target's have 32}}
module attributes {"ttg.threads-per-warp" = 64 : i32} {}

// -----

#two = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [2], order = [0]}>
tt.func @too_few_warps() {
  // expected-error @+1 {{this layout is for 2 warps of 32 lanes, but the kernel has 4 of 32}}
  %0 = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32, #two>
  tt.return
}

// -----

#rows = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
tt.func @transpose_moves_data(%tile: tensor<32x32xf32, #rows>) {
  // expected-error @+1 {{these layouts would move data between lanes; the operand needs}}
  %0 = tt.trans %tile {order = array<i32: 1, 0>} : tensor<32x32xf32, #rows> -> tensor<32x32xf32, #rows>
  tt.return
}

// -----

#rows = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
!tile = tensor<32x32xf32, #rows>
tt.func @operands_out_of_place(%tile: !tile) {
  // expected-error @+1 {{A and B need the #ttg.dot_op layouts}}
  %0 = tt.dot %tile, %tile, %tile : !tile * !tile -> !tile
  tt.return
}
