// RUN: tilewright-opt %s -split-input-file -verify-diagnostics --ttg-allocate-shared-memory=capacity=32768 | FileCheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
!tile = tensor<32x64xf32, #rows>
!buffer = !ttg.memdesc<32x64xf32, #plain, #ttg.shared_memory>

// CHECK: ttg.shared = 16384
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32} {
  // CHECK-LABEL: @reuses_dead_buffers
  tt.func @reuses_dead_buffers(%x: !tile) {
    // CHECK: local_alloc {{.*}}array<i32: 0, 8192>
    %a = ttg.local_alloc %x : (!tile) -> !buffer
    // CHECK: local_alloc {{.*}}array<i32: 8192, 8192>
    %b = ttg.local_alloc %x : (!tile) -> !buffer
    %0 = ttg.local_load %a : !buffer -> !tile
    // CHECK: local_alloc {{.*}}array<i32: 0, 8192>
    %c = ttg.local_alloc %x : (!tile) -> !buffer
    %1 = ttg.local_load %b : !buffer -> !tile
    %2 = ttg.local_load %c : !buffer -> !tile
    tt.return
  }

  // CHECK-LABEL: @keeps_a_buffer_around_its_loop
  tt.func @keeps_a_buffer_around_its_loop(%x: !tile, %n: i32) {
    // CHECK: local_alloc {{.*}}array<i32: 0, 8192>
    %a = ttg.local_alloc %x : (!tile) -> !buffer
    scf.for %i = %n to %n step %n : i32 {
      %0 = ttg.local_load %a : !buffer -> !tile
      // CHECK: local_alloc {{.*}}array<i32: 8192, 8192>
      %b = ttg.local_alloc %x : (!tile) -> !buffer
      %1 = ttg.local_load %b : !buffer -> !tile
    }
    tt.return
  }
}

// -----

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [16, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
#wide = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 16], warpsPerCTA = [4, 1], order = [1, 0]}>

module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32} {
  // CHECK-LABEL: @conversions
  tt.func @conversions(%large: tensor<128x128xf32, #rows>, %small: tensor<16x128xf32, #rows>) {
    // The tensor has 65536 bytes, so it passes in rounds.
    // CHECK: convert_layout {{.*}}array<i32: 0, 16384>
    %0 = ttg.convert_layout %large : tensor<128x128xf32, #rows> -> tensor<128x128xf32, #columns>
    // This one stays within warps.
    // CHECK: convert_layout %{{[a-z0-9]+}} :
    %1 = ttg.convert_layout %small : tensor<16x128xf32, #rows> -> tensor<16x128xf32, #wide>
    tt.return
  }

  // CHECK-LABEL: @reduces_in_rounds
  tt.func @reduces_in_rounds(%x: tensor<16x8192xf32, #rows>) {
    // Four warps have 8192 partial sums each.
    // CHECK: ttg.shared_range = array<i32: 0, 32768>
    %sums = "tt.reduce"(%x) <{axis = 0 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      tt.reduce.return %sum : f32
    }) : (tensor<16x8192xf32, #rows>) -> tensor<8192xf32, #ttg.slice<{dim = 0, parent = #rows}>>
    tt.return
  }
}

// -----

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
!tile = tensor<256x64xf32, #rows>

module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32} {
  tt.func @overflows(%x: !tile) {
    // expected-error @+1 {{needs 65536 bytes of shared memory, 65536 of them here, but the target has 32768; use smaller blocks}}
    %a = ttg.local_alloc %x : (!tile) -> !ttg.memdesc<256x64xf32, #plain, #ttg.shared_memory>
    tt.return
  }
}

// -----

#line = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
!tile = tensor<64xf32, #line>
!pointers = tensor<64x!tt.ptr<f32>, #line>
!buffer = !ttg.memdesc<64xf32, #plain, #ttg.shared_memory>

// CHECK-LABEL: @a_select_keeps_both_buffers
tt.func @a_select_keeps_both_buffers(%x: !tile, %c: i1) {
  %a = ttg.local_alloc %x : (!tile) -> !buffer
  %b = ttg.local_alloc %x : (!tile) -> !buffer
  // CHECK: arith.select
  %either = arith.select %c, %a, %b : !buffer
  // CHECK-NEXT: array<i32: 512, 256>
  %third = ttg.local_alloc %x : (!tile) -> !buffer
  %0 = ttg.local_load %either : !buffer -> !tile
  // CHECK: local_alloc {{.*}}array<i32: 0, 256>
  %fourth = ttg.local_alloc %x : (!tile) -> !buffer
  tt.return
}

// CHECK-LABEL: @a_buffer_dies_within_a_branch
tt.func @a_buffer_dies_within_a_branch(%x: !tile, %c: i1) {
  %a = ttg.local_alloc %x : (!tile) -> !buffer
  // CHECK: scf.if
  scf.if %c {
    %0 = ttg.local_load %a : !buffer -> !tile
    // CHECK: local_alloc {{.*}}array<i32: 0, 256>
    %b = ttg.local_alloc %x : (!tile) -> !buffer
  }
  tt.return
}

// CHECK-LABEL: @a_trip_keeps_or_replaces_its_buffer
tt.func @a_trip_keeps_or_replaces_its_buffer(%x: !tile, %c: i1, %n: i32) {
  // CHECK: local_alloc {{.*}}array<i32: 0, 256>
  %first = ttg.local_alloc %x : (!tile) -> !buffer
  scf.for %i = %n to %n step %n iter_args(%old = %first) -> !buffer : i32 {
    // CHECK: local_alloc {{.*}}array<i32: 256, 256>
    %brief = ttg.local_alloc %x : (!tile) -> !buffer
    %0 = ttg.local_load %old : !buffer -> !tile
    %next = scf.if %c -> !buffer {
      // CHECK: local_alloc {{.*}}array<i32: 512, 256>
      %new = ttg.local_alloc %x : (!tile) -> !buffer
      scf.yield %new : !buffer
    } else {
      scf.yield %old : !buffer
    }
    scf.yield %next : !buffer
  }
  tt.return
}

// CHECK-LABEL: @a_copy_keeps_its_buffer_until_a_wait_covers_it
tt.func @a_copy_keeps_its_buffer_until_a_wait_covers_it(%x: !tile, %p: !pointers) {
  %a = ttg.local_alloc : () -> !buffer
  // CHECK: async_copy
  ttg.async_copy_global_to_local %p, %a : !pointers -> !buffer
  ttg.async_wait {num = 0 : i32}
  ttg.async_commit_group
  ttg.async_wait {num = 1 : i32}
  // CHECK: local_alloc {{.*}}array<i32: 256, 256>
  %b = ttg.local_alloc %x : (!tile) -> !buffer
  ttg.async_commit_group
  ttg.async_wait {num = 1 : i32}
  // CHECK: local_alloc {{.*}}array<i32: 0, 256>
  %c = ttg.local_alloc %x : (!tile) -> !buffer
  tt.return
}

// CHECK-LABEL: @padding_takes_room
tt.func @padding_takes_room() {
  // Each of three tiles has 64 + 8 * 2 + 2 * 4 elements.
  // CHECK: array<i32: 0, 1056>
  %ring = ttg.local_alloc : () -> !ttg.memdesc<3x64xf32, #ttg.padded_shared<[8:+2, 32:+4] {order = [0], shape = [64]}>, #ttg.shared_memory>
  tt.return
}

// -----

!buffer = !ttg.memdesc<2xf32, #ttg.shared_linear<{offset = [[1]]}>, #ttg.shared_memory>

tt.func @two_trips_are_live_together(%n: i32) {
  %first = ttg.local_alloc : () -> !buffer
  scf.for %i = %n to %n step %n iter_args(%older = %first, %old = %first) -> (!buffer, !buffer) : i32 {
    // expected-error @+1 {{runs again while the buffer of an earlier trip may still be in use}}
    %new = ttg.local_alloc : () -> !buffer
    scf.yield %old, %new : !buffer, !buffer
  }
  tt.return
}

// -----

!buffer = !ttg.memdesc<2xf32, #ttg.shared_linear<{offset = [[1]]}>, #ttg.shared_memory>

tt.func @a_copy_outlasts_its_trip(%p: tensor<2x!tt.ptr<f32>>, %n: i32) {
  scf.for %i = %n to %n step %n : i32 {
    // expected-error @+1 {{runs again while the buffer of an earlier trip may still be in use}}
    %new = ttg.local_alloc : () -> !buffer
    ttg.async_copy_global_to_local %p, %new : tensor<2x!tt.ptr<f32>> -> !buffer
    ttg.async_commit_group
  }
  ttg.async_wait {num = 0 : i32}
  tt.return
}

// -----

!buffer = !ttg.memdesc<2xf32, #ttg.shared_linear<{offset = [[1]]}>, #ttg.shared_memory>

// expected-error @+1 {{a buffer must come from a ttg.local_alloc in the same function}}
tt.func @argument(%buffer: !buffer) {
  tt.return
}

// -----

!buffer = !ttg.memdesc<2xf32, #ttg.shared_linear<{offset = [[1]]}>, #ttg.shared_memory>

tt.func @result() -> !buffer {
  %buffer = ttg.local_alloc : () -> !buffer
  // expected-error @+1 {{lets a buffer escape}}
  tt.return %buffer : !buffer
}

// -----

!buffer = !ttg.memdesc<2xf32, #ttg.shared_linear<{offset = [[1]]}>, #ttg.shared_memory>

tt.func @inside_a_reduction(%pair: tensor<2xf32>) {
  %buffer = ttg.local_alloc : () -> !buffer
  %0 = "tt.reduce"(%pair) <{axis = 0 : i32}> ({
  ^combine(%a: f32, %b: f32):
    // expected-error @+1 {{cannot use shared memory inside}}
    ttg.local_store %pair, %buffer : tensor<2xf32> -> !buffer
    tt.reduce.return %a : f32
  }) : (tensor<2xf32>) -> f32
  tt.return
}
