// RUN: tilewright-opt %s --tt-expand-derived-ops | FileCheck %s

// CHECK-LABEL: @atomic_copy
// CHECK: tt.bitcast %arg0 : !tt.ptr<f32> -> !tt.ptr<i32>
// CHECK: tt.atomic_rmw or, acquire, gpu, %{{.*}}, %c0_i32, %arg1
// CHECK: tt.atomic_rmw exch, release, sys
tt.func @atomic_copy(%p: !tt.ptr<f32>, %m: i1) {
  %0 = tt.atomic_load acquire, gpu, %p, %m : (!tt.ptr<f32>, i1) -> f32
  tt.atomic_store release, sys, %p, %0 : !tt.ptr<f32>
  tt.return
}

// CHECK-LABEL: @newer_spellings
// CHECK-NEXT: tt.load %arg0 cacheModifier = cg evictionPolicy = evict_last : !tt.ptr<f32>
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: arith.divf
tt.func @newer_spellings(%p: !tt.ptr<f32>) -> f32 {
  tt.grid_dependency_wait
  %0 = tt.load %p {cachePolicy = #tt.cache_policy<cache_modifier = cg, eviction_policy = evict_last>} : !tt.ptr<f32>
  ttg.barrier all
  %1 = tt.approx_divf %0, %0 : f32
  tt.return %1 : f32
}

// CHECK-LABEL: @uncached_load
// CHECK-NEXT: tt.load %arg0 cacheModifier = cv {isVolatile = true}
tt.func @uncached_load(%p: !tt.ptr<f32>) -> f32 {
  %0 = tt.load %p cacheModifier = cv : !tt.ptr<f32>
  tt.return %0 : f32
}

// CHECK-LABEL: @poison
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant 0 : i64
// CHECK-NEXT: tt.int_to_ptr %[[ZERO]]
tt.func @poison() -> !tt.ptr<f32> {
  %0 = ub.poison : !tt.ptr<f32>
  tt.return %0 : !tt.ptr<f32>
}

// CHECK-LABEL: @cat
// CHECK: tt.join
// CHECK-NOT: tt.cat
tt.func @cat(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<8xf32> {
  %0 = tt.cat %a, %b : tensor<4xf32> -> tensor<8xf32>
  tt.return %0 : tensor<8xf32>
}

// CHECK-LABEL: @narrow_unsigned
// CHECK: arith.fptosi {{.*}} to tensor<4xi32>
// CHECK: arith.constant dense<255>
// CHECK: arith.trunci {{.*}} to tensor<4xi8>
// CHECK: arith.fptoui {{.*}} to tensor<4xi32>
tt.func @narrow_unsigned(%x: tensor<4xf32>) -> (tensor<4xi8>, tensor<4xi32>) {
  %0 = arith.fptoui %x : tensor<4xf32> to tensor<4xi8>
  %1 = arith.fptoui %x : tensor<4xf32> to tensor<4xi32>
  tt.return %0, %1 : tensor<4xi8>, tensor<4xi32>
}
