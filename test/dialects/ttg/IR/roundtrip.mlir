// RUN: tilewright-opt %s | tilewright-opt --mlir-print-local-scope | FileCheck %s

#blocked = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [2, 2], warpsPerCTA = [1, 1], order = [1, 0]}>
#linear = #ttg.linear<{register = [[0, 1]], lane = [[1, 0], [0, 0]], warp = [], block = []}>
#swizzled = #ttg.swizzled_shared<{vec = 2, perPhase = 1, maxPhase = 2, order = [1, 0]}>
#shared = #ttg.shared_linear<{offset = [[0, 1], [1, 1]]}>
#smem = #ttg.shared_memory

// CHECK-LABEL: @buffers
tt.func @buffers(%tile: tensor<2x8xf16, #blocked>, %at: i32) {
  // CHECK: ttg.local_alloc %{{.*}} : (tensor<2x8xf16, #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [2, 2], warpsPerCTA = [1, 1], order = [1, 0]}>>)
  // CHECK-SAME: !ttg.memdesc<2x8xf16, #ttg.swizzled_shared<{vec = 2, perPhase = 1, maxPhase = 2, order = [1, 0]}>, #ttg.shared_memory, mutable>
  %buffer = ttg.local_alloc %tile : (tensor<2x8xf16, #blocked>) -> !ttg.memdesc<2x8xf16, #swizzled, #smem>
  // CHECK: ttg.memdesc_subslice %0[0, %arg1] {{.*}} -> !ttg.memdesc<2x2xf16, {{.*}}, mutable, 2x8>
  %part = ttg.memdesc_subslice %buffer[0, %at] : !ttg.memdesc<2x8xf16, #swizzled, #smem> -> !ttg.memdesc<2x2xf16, #swizzled, #smem, 2x8>
  // CHECK: ttg.local_load
  // CHECK-SAME: #ttg.linear<{register = {{\[\[}}0, 1]], lane = {{\[\[}}1, 0], [0, 0]], warp = [], block = []}>
  %window = ttg.local_load %part : !ttg.memdesc<2x2xf16, #swizzled, #smem, 2x8> -> tensor<2x2xf16, #linear>
  // CHECK: #ttg.shared_linear<{offset = {{\[\[}}0, 1], [1, 1]]}>
  %small = ttg.local_alloc : () -> !ttg.memdesc<2x2xf16, #shared, #smem, mutable>
  // CHECK: ttg.local_store
  ttg.local_store %window, %small : tensor<2x2xf16, #linear> -> !ttg.memdesc<2x2xf16, #shared, #smem, mutable>
  // CHECK: ttg.barrier all
  ttg.barrier local|global_read
  tt.return
}

// CHECK-LABEL: @spill
tt.func @spill(%row: tensor<8xf32, #ttg.slice<{dim = 0, parent = #blocked}>>, %slot: i32) {
  // CHECK: %[[SPILL:.*]] = ttg.spill_alloc 4
  %spills = ttg.spill_alloc 4
  // CHECK: ttg.spill_store %[[SPILL]][%{{.*}}], %{{.*}} : tensor<8xf32, #ttg.slice<{dim = 0, parent = #ttg.blocked
  ttg.spill_store %spills[%slot], %row : tensor<8xf32, #ttg.slice<{dim = 0, parent = #blocked}>>
  tt.return
}

!tile = !ttg.memdesc<2x8xf16, #swizzled, #smem>

// CHECK-LABEL: @copies
tt.func @copies(%from: tensor<2x8x!tt.ptr<f16>, #blocked>, %mask: tensor<2x8xi1, #blocked>, %at: i32) {
  // CHECK: %[[RING:.*]] = ttg.local_alloc : () -> !ttg.memdesc<3x2x8xf16,
  %ring = ttg.local_alloc : () -> !ttg.memdesc<3x2x8xf16, #swizzled, #smem>
  // CHECK: %[[SLOT:.*]] = ttg.memdesc_index %[[RING]][%arg2]
  %slot = ttg.memdesc_index %ring[%at] : !ttg.memdesc<3x2x8xf16, #swizzled, #smem> -> !tile
  // CHECK: %[[COPY:.*]] = ttg.async_copy_global_to_local %arg0, %[[SLOT]] mask %arg1 {keepsMasked}
  %copy = ttg.async_copy_global_to_local %from, %slot mask %mask {keepsMasked} : tensor<2x8x!tt.ptr<f16>, #blocked> -> !tile
  // CHECK: %[[GROUP:.*]] = ttg.async_commit_group tokens %[[COPY]]
  %group = ttg.async_commit_group tokens %copy
  // CHECK: %[[DONE:.*]] = ttg.async_wait %[[GROUP]] {num = 0 : i32}
  %done = ttg.async_wait %group {num = 0 : i32}
  // CHECK: ttg.local_load %[[SLOT]] token %[[DONE]]
  %tile = ttg.local_load %slot token %done : !tile -> tensor<2x8xf16, #blocked>
  tt.return
}

// A view's layout may be written in any way that puts the elements in the same places.
#columns = #ttg.swizzled_shared<{vec = 2, perPhase = 1, maxPhase = 2, order = [0, 1]}>
#flat = #ttg.shared_linear<{offset = [[1], [2], [4], [10]]}, alignment = 16>
#padded = #ttg.padded_shared<[4:+1, 8:+2] {order = [1, 0], shape = [2, 4]}>
#padded_columns = #ttg.padded_shared<[4:+1, 8:+2] {order = [0, 1], shape = [4, 2]}>

// CHECK-LABEL: @views
tt.func @views(%tile: !tile, %gaps: !ttg.memdesc<2x4xf16, #padded, #smem>) {
  // CHECK: ttg.memdesc_trans %arg0 {order = array<i32: 1, 0>}
  %0 = ttg.memdesc_trans %tile {order = array<i32: 1, 0>} : !tile -> !ttg.memdesc<8x2xf16, #columns, #smem>
  // CHECK: ttg.memdesc_reshape %arg0
  %1 = ttg.memdesc_reshape %tile : !tile -> !ttg.memdesc<16xf16, #flat, #smem>
  // CHECK: -> !ttg.memdesc<4x2xf16, #ttg.padded_shared<[4:+1, 8:+2] {offset = {{\[\[}}1, 0], [2, 0], [0, 1]], block = []}>
  %2 = ttg.memdesc_trans %gaps {order = array<i32: 1, 0>} : !ttg.memdesc<2x4xf16, #padded, #smem> -> !ttg.memdesc<4x2xf16, #padded_columns, #smem>
  tt.return
}
