// RUN: tilewright-opt %s --cpu-expand-atomics | FileCheck %s

// CHECK-LABEL: @masked_integer
// CHECK: scf.if %arg2
// CHECK:   llvm.atomicrmw umax %{{.*}}, %arg1 acq_rel
func.func @masked_integer(%address: i64, %x: i32, %mask: i1) -> i32 {
  %p = tt.int_to_ptr %address : i64 -> !tt.ptr<i32>
  %0 = tt.atomic_rmw umax, acq_rel, gpu, %p, %x, %mask : (!tt.ptr<i32>, i32, i1) -> i32
  return %0 : i32
}

// CHECK-LABEL: @small_float
// CHECK: scf.while
// CHECK:   arith.addf {{.*}} : bf16
// CHECK:   llvm.cmpxchg {{.*}} release monotonic : !llvm.ptr, i16
func.func @small_float(%address: i64, %x: bf16) -> bf16 {
  %p = tt.int_to_ptr %address : i64 -> !tt.ptr<bf16>
  %0 = tt.atomic_rmw fadd, release, gpu, %p, %x : (!tt.ptr<bf16>, bf16) -> bf16
  return %0 : bf16
}

// CHECK-LABEL: @every_update_and_ordering
// CHECK: llvm.atomicrmw _and %{{.*}}, %arg1 monotonic
// CHECK: llvm.atomicrmw _or %{{.*}}, %arg1 acquire
// CHECK: llvm.atomicrmw _xor %{{.*}}, %arg1 release
// CHECK: llvm.atomicrmw add %{{.*}}, %arg1 acq_rel
// CHECK: llvm.atomicrmw max %{{.*}}, %arg1 acq_rel
// CHECK: llvm.atomicrmw min %{{.*}}, %arg1 acq_rel
// CHECK: llvm.atomicrmw umax %{{.*}}, %arg1 acq_rel
// CHECK: llvm.atomicrmw umin %{{.*}}, %arg1 acq_rel
// CHECK: llvm.atomicrmw xchg %{{.*}}, %arg1 acq_rel
// CHECK: llvm.cmpxchg %{{.*}}, %arg1, %arg2 acq_rel acquire
func.func @every_update_and_ordering(%address: i64, %x: i32, %y: i32) {
  %p = tt.int_to_ptr %address : i64 -> !tt.ptr<i32>
  %0 = tt.atomic_rmw and, relaxed, gpu, %p, %x : (!tt.ptr<i32>, i32) -> i32
  %1 = tt.atomic_rmw or, acquire, gpu, %p, %x : (!tt.ptr<i32>, i32) -> i32
  %2 = tt.atomic_rmw xor, release, gpu, %p, %x : (!tt.ptr<i32>, i32) -> i32
  %3 = tt.atomic_rmw add, acq_rel, gpu, %p, %x : (!tt.ptr<i32>, i32) -> i32
  %4 = tt.atomic_rmw max, acq_rel, gpu, %p, %x : (!tt.ptr<i32>, i32) -> i32
  %5 = tt.atomic_rmw min, acq_rel, gpu, %p, %x : (!tt.ptr<i32>, i32) -> i32
  %6 = tt.atomic_rmw umax, acq_rel, gpu, %p, %x : (!tt.ptr<i32>, i32) -> i32
  %7 = tt.atomic_rmw umin, acq_rel, gpu, %p, %x : (!tt.ptr<i32>, i32) -> i32
  %8 = tt.atomic_rmw exch, acq_rel, gpu, %p, %x : (!tt.ptr<i32>, i32) -> i32
  %9 = tt.atomic_cas acq_rel, gpu, %p, %x, %y : (!tt.ptr<i32>, i32, i32) -> i32
  return
}
