// RUN: tilewright-opt %s -split-input-file -verify-diagnostics --tt-expand-small-floats \
// RUN:   | FileCheck %s --implicit-check-not=bf16 --implicit-check-not=f8E

// CHECK-LABEL: @moves
// CHECK-SAME: !tt.ptr<i16>
// CHECK: arith.constant dense<16256> : tensor<4xi16>
// CHECK: arith.constant 56 : i8
// CHECK: scf.for {{.*}} -> (tensor<4xi16>)
// CHECK-NEXT: tt.load {{.*}} : tensor<4x!tt.ptr<i16>>
// CHECK-NEXT: scf.yield
tt.func @moves(%p: tensor<4x!tt.ptr<bf16>>, %mask: tensor<4xi1>, %n: i32) -> (tensor<4xi16>, f8E4M3FN) {
  %ones = arith.constant dense<1.0> : tensor<4xbf16>
  %one = arith.constant 1.0 : f8E4M3FN
  %last = scf.for %i = %n to %n step %n iter_args(%other = %ones) -> tensor<4xbf16> : i32 {
    %x = tt.load %p, %mask, %other : tensor<4x!tt.ptr<bf16>>
    scf.yield %x : tensor<4xbf16>
  }
  %bits = tt.bitcast %last : tensor<4xbf16> -> tensor<4xi16>
  tt.return %bits, %one : tensor<4xi16>, f8E4M3FN
}

// -----

// CHECK-LABEL: @arithmetic
// CHECK: arith.extui %{{.*}} : vector<[8]xi16> to vector<[8]xi32>
// CHECK: arith.mulf %{{.*}} : vector<[8]xf32>
// CHECK: arith.trunci %{{.*}} : vector<[8]xi32> to vector<[8]xi16>
// CHECK: arith.cmpf olt, %{{.*}} : vector<[8]xf32>
tt.func @arithmetic(%x: vector<[8]xbf16>) -> vector<[8]xi1> {
  %square = arith.mulf %x, %x : vector<[8]xbf16>
  %isLess = arith.cmpf olt, %square, %x : vector<[8]xbf16>
  tt.return %isLess : vector<[8]xi1>
}

// -----

// CHECK-LABEL: @native_half
// CHECK: %[[HALF:.*]] = arith.truncf %{{.*}} : f32 to f16
// CHECK: arith.addf %[[HALF]], %[[HALF]] : f16
tt.func @native_half(%x: f8E5M2) -> f16 {
  %half = tt.fp_to_fp %x : f8E5M2 -> f16
  %sum = arith.addf %half, %half : f16
  tt.return %sum : f16
}

// -----

tt.func @dot(%a: tensor<16x16xbf16>, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
  // expected-error @+1 {{needs operands of a type that the target has}}
  %d = tt.dot %a, %a, %c : tensor<16x16xbf16> * tensor<16x16xbf16> -> tensor<16x16xf32>
  tt.return %d : tensor<16x16xf32>
}
