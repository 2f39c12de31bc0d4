// RUN: tilewright-opt %s --ttg-allocate-shared-memory --ttg-insert-barriers | FileCheck %s --implicit-check-not=gpu.barrier

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [4], order = [0]}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
!tile = tensor<32x64xf32, #rows>
!pointers = tensor<32x64x!tt.ptr<f32>, #rows>
!line = tensor<256xi32, #line>
!places = tensor<256x!tt.ptr<i32>, #line>
!buffer = !ttg.memdesc<32x64xf32, #plain, #ttg.shared_memory>
!ring = !ttg.memdesc<3x32x64xf32, #plain, #ttg.shared_memory>

module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32} {
  // CHECK-LABEL: @one_barrier_serves_two_buffers
  tt.func @one_barrier_serves_two_buffers(%x: !tile) {
    // CHECK-COUNT-2: local_alloc
    %a = ttg.local_alloc %x : (!tile) -> !buffer
    %b = ttg.local_alloc %x : (!tile) -> !buffer
    // CHECK-NEXT: gpu.barrier {ttg.shared_only}
    %0 = ttg.local_load %a : !buffer -> !tile
    %1 = ttg.local_load %b : !buffer -> !tile
    tt.return
  }

  // CHECK-LABEL: @write_after_the_previous_iterations_read
  tt.func @write_after_the_previous_iterations_read(%x: !tile, %n: i32) {
    // CHECK: scf.for
    scf.for %i = %n to %n step %n : i32 {
      // CHECK-NEXT: gpu.barrier
      // CHECK-NEXT: local_alloc
      %a = ttg.local_alloc %x : (!tile) -> !buffer
      // CHECK-NEXT: gpu.barrier
      %0 = ttg.local_load %a : !buffer -> !tile
    }
    tt.return
  }

  // CHECK-LABEL: @before_the_prefetch_and_outside_the_loop
  tt.func @before_the_prefetch_and_outside_the_loop(%x: !tile, %p: !pointers, %n: i32) {
    // CHECK: local_alloc
    %a = ttg.local_alloc %x : (!tile) -> !buffer
    // CHECK-NEXT: gpu.barrier
    // CHECK-NEXT: tt.load
    %next = tt.load %p : !pointers
    scf.for %i = %n to %n step %n : i32 {
      %0 = ttg.local_load %a : !buffer -> !tile
    }
    tt.return
  }

  // CHECK-LABEL: @a_wait_orders_copies
  tt.func @a_wait_orders_copies(%p: !pointers, %mask: tensor<32x64xi1, #rows>, %at: i32) {
    // CHECK: local_alloc {ttg.shared_range = array<i32: 0, 24576>}
    %ring = ttg.local_alloc : () -> !ring
    %slot = ttg.memdesc_index %ring[%at] : !ring -> !buffer
    %copy = ttg.async_copy_global_to_local %p, %slot mask %mask : !pointers -> !buffer
    %group = ttg.async_commit_group tokens %copy
    ttg.async_wait %group
    // CHECK: local_load
    %0 = ttg.local_load %slot : !buffer -> !tile
    // CHECK-NEXT: gpu.barrier
    // CHECK-NEXT: async_copy
    ttg.async_copy_global_to_local %p, %slot : !pointers -> !buffer
    tt.return
  }

  // CHECK-LABEL: @only_the_buffers_that_a_select_may_give
  tt.func @only_the_buffers_that_a_select_may_give(%x: !tile, %c: i1) {
    %a = ttg.local_alloc %x : (!tile) -> !buffer
    %b = ttg.local_alloc %x : (!tile) -> !buffer
    %other = ttg.local_alloc %x : (!tile) -> !buffer
    %either = arith.select %c, %a, %b : !buffer
    // CHECK: gpu.barrier{{$}}
    gpu.barrier
    // CHECK-NEXT: local_store
    ttg.local_store %x, %either : !tile -> !buffer
    // CHECK-NEXT: local_load
    %0 = ttg.local_load %other : !buffer -> !tile
    // CHECK-NEXT: gpu.barrier {ttg.shared_only}
    %1 = ttg.local_load %b : !buffer -> !tile
    // CHECK-NEXT: local_load
    // CHECK-NEXT: gpu.barrier {ttg.shared_only}
    ttg.local_store %x, %either : !tile -> !buffer
    tt.return
  }

  // CHECK-LABEL: @a_declared_effect_orders_an_access_to_unknown_addresses
  tt.func @a_declared_effect_orders_an_access_to_unknown_addresses(
      %tensor: !tt.tensordesc<tensor<32x64xf32>>, %p: !pointers, %x: !tile, %at: i32) {
    %0 = tt.load %p : !pointers
    %1 = tt.descriptor_load %tensor[%at, %at] : !tt.tensordesc<tensor<32x64xf32>> -> !tile
    // CHECK: tt.descriptor_load
    // CHECK-NEXT: gpu.barrier{{$}}
    tt.descriptor_store %tensor[%at, %at], %x : !tt.tensordesc<tensor<32x64xf32>>, !tile
    // CHECK-NEXT: tt.descriptor_store
    // CHECK-NEXT: gpu.barrier{{$}}
    %2 = tt.load %p : !pointers
    tt.return
  }

  // CHECK-LABEL: @barrier_in_one_branch_is_not_enough
  tt.func @barrier_in_one_branch_is_not_enough(%x: !tile, %c: i1) {
    %a = ttg.local_alloc %x : (!tile) -> !buffer
    scf.if %c {
      // CHECK: gpu.barrier{{$}}
      gpu.barrier
    }
    // CHECK: gpu.barrier {ttg.shared_only}
    %0 = ttg.local_load %a : !buffer -> !tile
    tt.return
  }

  // CHECK-LABEL: @each_lane_updates_its_own_elements
  tt.func @each_lane_updates_its_own_elements(%base: !tt.ptr<i32>, %n: i32) {
    %c256 = arith.constant 256 : i32
    %range = tt.make_range {start = 0 : i32, end = 256 : i32} : !line
    scf.for %start = %n to %n step %c256 : i32 {
      %first = tt.addptr %base, %start : !tt.ptr<i32>, i32
      %firsts = tt.splat %first : !tt.ptr<i32> -> !places
      %p = tt.addptr %firsts, %range : !places, !line
      %x = tt.load %p : !places
      tt.store %p, %x : !places
    }
    tt.return
  }

  // CHECK-LABEL: @windows_of_two_trips_overlap
  tt.func @windows_of_two_trips_overlap(%base: !tt.ptr<i32>, %n: i32) {
    %c128 = arith.constant 128 : i32
    %range = tt.make_range {start = 0 : i32, end = 256 : i32} : !line
    scf.for %start = %n to %n step %c128 : i32 {
      %first = tt.addptr %base, %start : !tt.ptr<i32>, i32
      %firsts = tt.splat %first : !tt.ptr<i32> -> !places
      %p = tt.addptr %firsts, %range : !places, !line
      // CHECK: gpu.barrier{{$}}
      // CHECK-NEXT: tt.load
      %x = tt.load %p : !places
      tt.store %p, %x : !places
    }
    tt.return
  }

  // CHECK-LABEL: @one_barrier_before_a_loop_that_overwrites_a_scalar
  tt.func @one_barrier_before_a_loop_that_overwrites_a_scalar(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %n: i32) {
    %x = tt.load %p : !tt.ptr<i32>
    // CHECK: gpu.barrier{{$}}
    // CHECK-NEXT: scf.for
    scf.for %i = %n to %n step %n : i32 {
      tt.store %q, %x : !tt.ptr<i32>
    }
    tt.return
  }

  // CHECK-LABEL: @a_barrier_for_shared_memory_ends_only_loads_that_have_arrived
  tt.func @a_barrier_for_shared_memory_ends_only_loads_that_have_arrived(%p: !pointers, %q: !tt.ptr<f32>, %s: f32) {
    %x = tt.load %p : !pointers
    %a = ttg.local_alloc %x : (!tile) -> !buffer
    // CHECK: gpu.barrier {ttg.shared_only}
    %0 = ttg.local_load %a : !buffer -> !tile
    // CHECK: tt.store
    tt.store %q, %s : !tt.ptr<f32>
    %late = tt.load %q : !tt.ptr<f32>
    // CHECK-NEXT: gpu.barrier{{$}}
    // CHECK-NEXT: tt.load
    // CHECK-NEXT: gpu.barrier {ttg.shared_only}
    gpu.barrier {ttg.shared_only}
    // CHECK-NEXT: gpu.barrier{{$}}
    // CHECK-NEXT: tt.store
    tt.store %q, %s : !tt.ptr<f32>
    tt.return
  }

  // CHECK-LABEL: @additions_commute_but_an_exchange_does_not
  tt.func @additions_commute_but_an_exchange_does_not(%p: !places, %x: !line) {
    %0 = tt.atomic_rmw add, relaxed, gpu, %p, %x : (!places, !line) -> !line
    %1 = tt.atomic_rmw add, relaxed, gpu, %p, %x : (!places, !line) -> !line
    // CHECK: gpu.barrier{{$}}
    // CHECK-NEXT: tt.atomic_rmw exch
    %2 = tt.atomic_rmw exch, relaxed, gpu, %p, %x : (!places, !line) -> !line
    tt.return
  }

  // CHECK-LABEL: @store_after_the_load_that_feeds_it_through_a_scan
  tt.func @store_after_the_load_that_feeds_it_through_a_scan(%p: !pointers, %q: !pointers) {
    %x = tt.load %p : !pointers
    %sums = "tt.scan"(%x) <{axis = 1 : i32, reverse = false}> ({
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      tt.scan.return %sum : f32
    }) : (!tile) -> !tile
    // CHECK: gpu.barrier{{$}}
    // CHECK-NEXT: tt.store
    tt.store %q, %sums : !pointers
    tt.return
  }

  // CHECK-LABEL: @compare_and_swap_after_a_load
  tt.func @compare_and_swap_after_a_load(%p: !tt.ptr<i32>, %new: i32) {
    %old = tt.load %p : !tt.ptr<i32>
    // CHECK: gpu.barrier{{$}}
    // CHECK-NEXT: tt.atomic_cas
    %0 = tt.atomic_cas relaxed, gpu, %p, %old, %new : (!tt.ptr<i32>, i32, i32) -> i32
    tt.return
  }

  // CHECK-LABEL: @every_warp_loads_the_scalar_that_one_stores
  tt.func @every_warp_loads_the_scalar_that_one_stores(%p: !tt.ptr<f32>) {
    %x = tt.load %p : !tt.ptr<f32>
    // CHECK: gpu.barrier{{$}}
    // CHECK-NEXT: tt.store
    tt.store %p, %x : !tt.ptr<f32>
    tt.return
  }

  // CHECK-LABEL: @load_after_a_store_through_an_equal_argument
  tt.func @load_after_a_store_through_an_equal_argument(%p: !tt.ptr<f32>, %q: !tt.ptr<f32>, %x: f32, %n: i32) {
    tt.store %p, %x : !tt.ptr<f32>
    // CHECK: %[[EQUAL:.*]] = arith.cmpi eq
    // CHECK-NEXT: scf.if %[[EQUAL]]
    // CHECK-NEXT: gpu.barrier{{$}}
    // CHECK: scf.for
    scf.for %i = %n to %n step %n : i32 {
      %0 = tt.load %q : !tt.ptr<f32>
    }
    tt.return
  }
}
