// RUN: tilewright-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{need a power of two for each dimension}}
#bad = #ttg.blocked<{sizePerThread = [3], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>

// -----

// expected-error @+1 {{order must list each dimension once}}
#bad = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 0]}>

// -----

// expected-error @+1 {{each basis must be zero or a bit of its own, unlike [1, 1]}}
#bad = #ttg.linear<{register = [[1, 1]], lane = [[0, 1]]}>

// -----

#row = #ttg.linear<{lane = [[1]]}>
// expected-error @+1 {{the parent must be a layout in registers with a dimension 1}}
#bad = #ttg.slice<{dim = 1, parent = #row}>

// -----

// expected-error @+1 {{the layout must give each element one offset}}
!bad = !ttg.memdesc<4xf32, #ttg.shared_linear<{offset = [[1], [1]]}>, #ttg.shared_memory>

// -----

tt.func @spill(%tile: tensor<4xf32>, %slot: i32) {
  // expected-error @+1 {{holds tensors of one type only}}
  %spills = ttg.spill_alloc 2
  ttg.spill_store %spills[%slot], %tile : tensor<4xf32>
  %0 = ttg.spill_load %spills[%slot] : tensor<8xf32>
  tt.return
}

// -----

!buffer = !ttg.memdesc<4xf32, #ttg.shared_linear<{offset = [[1], [2]]}>, #ttg.shared_memory>
tt.func @copy(%from: tensor<4x!tt.ptr<f16>>, %mask: tensor<4xi1>, %to: !buffer) {
  // expected-error @+1 {{needs a tensor with the buffer's shape and type}}
  ttg.async_copy_global_to_local %from, %to mask %mask : tensor<4x!tt.ptr<f16>> -> !buffer
  tt.return
}
