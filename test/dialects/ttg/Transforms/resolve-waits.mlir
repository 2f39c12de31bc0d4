// RUN: tilewright-opt %s -split-input-file -verify-diagnostics --ttg-resolve-waits | FileCheck %s

!token = !ttg.async.token

// CHECK-LABEL: @the_youngest_group_decides
tt.func @the_youngest_group_decides() {
  %a = ttg.async_commit_group
  %b = ttg.async_commit_group
  %c = ttg.async_commit_group
  // CHECK: num = 2
  %done = ttg.async_wait %a
  // CHECK-NEXT: num = 1
  ttg.async_wait %a, %b, %done
  // CHECK-NEXT: num = 1
  ttg.async_wait %a {num = 1 : i32}
  // CHECK-NEXT: num = 7
  ttg.async_wait {num = 7 : i32}
  // CHECK-NEXT: num = 0
  ttg.async_wait {num = 0 : i32}
  tt.return
}

// CHECK-LABEL: @the_shortest_path_decides
tt.func @the_shortest_path_decides(%c: i1, %n: i32) {
  %a = ttg.async_commit_group
  %b = ttg.async_commit_group
  scf.if %c {
    ttg.async_commit_group
    ttg.async_commit_group
  } else {
    ttg.async_commit_group
  }
  scf.for %i = %n to %n step %n : i32 {
    ttg.async_commit_group
  }
  // CHECK: num = 2
  ttg.async_wait %a
  %either = arith.select %c, %a, %b : !token
  // CHECK: num = 1
  ttg.async_wait %either
  tt.return
}

// CHECK-LABEL: @a_select_goes_the_way_of_its_branch
tt.func @a_select_goes_the_way_of_its_branch(%c: i1) {
  %a = ttg.async_commit_group
  %b = ttg.async_commit_group
  %second_youngest = arith.select %c, %b, %a : !token
  scf.if %c {
    ttg.async_commit_group
  }
  // CHECK: num = 1
  ttg.async_wait %second_youngest
  tt.return
}

// CHECK-LABEL: @a_queue_of_two
tt.func @a_queue_of_two(%n: i32) {
  %a = ttg.async_commit_group
  %b = ttg.async_commit_group
  %last:2 = scf.for %i = %n to %n step %n iter_args(%older = %a, %old = %b) -> (!token, !token) : i32 {
    // CHECK: num = 1
    ttg.async_wait %older
    %new = ttg.async_commit_group
    // CHECK: num = 2
    ttg.async_wait %older
    scf.yield %old, %new : !token, !token
  }
  // CHECK: num = 0
  ttg.async_wait %last#1
  tt.return
}

// CHECK-LABEL: @later_trips_have_fewer_groups
tt.func @later_trips_have_fewer_groups(%c: i1) {
  %a = ttg.async_commit_group
  ttg.async_commit_group
  ttg.async_commit_group
  scf.while (%group = %a) : (!token) -> () {
    // CHECK: num = 1
    ttg.async_wait %group
    scf.condition(%c)
  } do {
    %new = ttg.async_commit_group
    ttg.async_commit_group
    scf.yield %new : !token
  }
  tt.return
}

// -----

tt.func @disagrees() {
  %a = ttg.async_commit_group
  ttg.async_commit_group
  // expected-error @+1 {{leaves 2 groups pending, but a group that it names may have only 1 after it}}
  ttg.async_wait %a {num = 2 : i32}
  tt.return
}

// -----

!buffer = !ttg.memdesc<2xf32, #ttg.shared_linear<{offset = [[1]]}>, #ttg.shared_memory>

tt.func @not_committed(%p: tensor<2x!tt.ptr<f32>>, %buffer: !buffer) {
  %copy = ttg.async_copy_global_to_local %p, %buffer : tensor<2x!tt.ptr<f32>> -> !buffer
  // expected-error @+1 {{needs tokens that come from a ttg.async_commit_group}}
  ttg.async_wait %copy
  tt.return
}
