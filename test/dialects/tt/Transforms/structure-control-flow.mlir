// RUN: tilewright-opt %s --tt-structure-control-flow --canonicalize | FileCheck %s --implicit-check-not=^bb --implicit-check-not=index

// CHECK-LABEL: @early_return
// CHECK: scf.if
// CHECK: tt.store
tt.func @early_return(%done: i1, %p: !tt.ptr<i32>, %v: i32) {
  cf.cond_br %done, ^leave, ^work
^leave:
  tt.return
^work:
  tt.store %p, %v : !tt.ptr<i32>
  tt.return
^unreachable:
  tt.return
}

// Paths that meet before the exit need a flag, which must not become a switch.
// CHECK-LABEL: @nested_return
// CHECK: scf.if %arg0
// CHECK: tt.store %arg2, %arg3
// CHECK: scf.if
// CHECK: tt.load
tt.func @nested_return(%outer: i1, %inner: i1, %p: !tt.ptr<i32>, %v: i32) -> i32 {
  cf.cond_br %outer, ^then, ^rest
^then:
  tt.store %p, %v : !tt.ptr<i32>
  cf.cond_br %inner, ^leave, ^rest
^leave:
  tt.return %v : i32
^rest:
  %0 = tt.load %p : !tt.ptr<i32>
  tt.return %0 : i32
}

// Three exits from a loop make a switch of two cases and a default.
// CHECK-LABEL: @three_exits
// CHECK: } do {
// CHECK-NEXT: ^bb0(
// CHECK: scf.if
// CHECK-NEXT: tt.store %arg1, %arg4
// CHECK-NEXT: } else {
// CHECK: scf.if
// CHECK-NEXT: tt.store %arg1, %arg3
// CHECK-NEXT: } else {
// CHECK-NEXT: tt.store %arg1, %arg2
tt.func @three_exits(%flags: !tt.ptr<i1>, %p: !tt.ptr<i32>, %a: i32, %b: i32, %c: i32) {
  cf.br ^first
^first:
  %0 = tt.load %flags : !tt.ptr<i1>
  cf.cond_br %0, ^store_a, ^second
^second:
  %1 = tt.load %flags : !tt.ptr<i1>
  cf.cond_br %1, ^store_b, ^third
^third:
  %2 = tt.load %flags : !tt.ptr<i1>
  cf.cond_br %2, ^store_c, ^first
^store_a:
  tt.store %p, %a : !tt.ptr<i32>
  tt.return
^store_b:
  tt.store %p, %b : !tt.ptr<i32>
  tt.return
^store_c:
  tt.store %p, %c : !tt.ptr<i32>
  tt.return
}
