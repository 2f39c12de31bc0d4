// RUN: tilewright-opt %s -split-input-file -verify-diagnostics --tt-expand-math=avoid-truncation \
// RUN:   | FileCheck %s --implicit-check-not=math.exp --implicit-check-not=fptosi

// The quick exp is sixteen operations, and one bitcast each way.
// CHECK-LABEL: @exp
// CHECK-COUNT-7: math.fma {{.*}} : vector<[8]xf32>
// CHECK-NOT: math.fma
// CHECK: %[[SQUARE:.*]] = arith.mulf %[[ROOT:.*]], %[[ROOT]]
// CHECK: return %[[SQUARE]]
tt.func @exp(%x: vector<[8]xf32>) -> vector<[8]xf32> {
  %y = math.exp %x : vector<[8]xf32>
  tt.return %y : vector<[8]xf32>
}

// -----

// CHECK-LABEL: @half_precision
// CHECK: arith.extf %{{.*}} : tensor<4xf16> to tensor<4xf32>
// CHECK: math.sqrt
// CHECK: arith.divf
// CHECK: arith.truncf %{{.*}} : tensor<4xf32> to tensor<4xf16>
tt.func @half_precision(%x: tensor<4xf16>) -> tensor<4xf16> {
  %y = math.rsqrt %x : tensor<4xf16>
  tt.return %y : tensor<4xf16>
}

// -----

// CHECK-LABEL: @library_conversion
// CHECK-NOT: tt.extern_elementwise
// CHECK: arith.shrui
tt.func @library_conversion(%x: f64) -> i64 {
  %y = tt.extern_elementwise %x {libname = "", libpath = "", pure = true, symbol = "__triton_hip_llrint"} : (f64) -> i64
  tt.return %y : i64
}

// -----

// CHECK-LABEL: @triton_arithmetic
// CHECK-NEXT: arith.maximumf
// CHECK-NEXT: arith.minimumf
// CHECK-NEXT: arith.divf
// CHECK-NEXT: arith.mului_extended
tt.func @triton_arithmetic(%x: f32, %y: f32, %n: i32) -> (f32, i32) {
  %clamped = tt.clampf %x, %y, %y, propagateNan = all : f32
  %quotient = tt.precise_divf %clamped, %y : f32
  %high = tt.mulhiui %n, %n : i32
  tt.return %quotient, %high : f32, i32
}

// -----

tt.func @unknown_symbol(%x: f32) -> f32 {
  // expected-error @+1 {{the math library has no function '__nv_nothing'}}
  %y = tt.extern_elementwise %x {libname = "", libpath = "", pure = true, symbol = "__nv_nothing"} : (f32) -> f32
  tt.return %y : f32
}

// -----

tt.func @wrong_width(%x: f32) -> f32 {
  // expected-error @+1 {{'__ocml_exp_f64' cannot take ('f32') and give 'f32'}}
  %y = tt.extern_elementwise %x {libname = "", libpath = "", pure = true, symbol = "__ocml_exp_f64"} : (f32) -> f32
  tt.return %y : f32
}
