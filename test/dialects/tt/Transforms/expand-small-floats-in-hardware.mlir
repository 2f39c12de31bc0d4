// RUN: tilewright-opt %s --tt-expand-small-floats='converted=bf16' --canonicalize > %t
// RUN: FileCheck %s < %t
// RUN: tilewright-opt %t --tt-expand-small-floats='only-scalars' --canonicalize | FileCheck %s --check-prefix=LATE

// The values are still carried as integers, and the operation may not be fused with another.
// CHECK-LABEL: @vectors
// CHECK-SAME: vector<[8]xi16>
// CHECK: %[[X:.*]] = arith.extf %{{.*}} : vector<[8]xbf16> to vector<[8]xf32>
// CHECK: %[[SQUARE:.*]] = arith.mulf %[[X]], %{{[0-9]+}} : vector<[8]xf32>
// CHECK: arith.truncf %[[SQUARE]] : vector<[8]xf32> to vector<[8]xbf16>
// LATE-LABEL: @vectors
// LATE: arith.truncf
tt.func @vectors(%x: vector<[8]xbf16>) -> vector<[8]xbf16> {
  %square = arith.mulf %x, %x fastmath<contract> : vector<[8]xbf16>
  tt.return %square : vector<[8]xbf16>
}

// CHECK-LABEL: @scalar
// CHECK: arith.truncf
// LATE-LABEL: @scalar
// LATE-NOT: bf16
// LATE: tt.return
tt.func @scalar(%x: f32) -> bf16 {
  %narrow = arith.truncf %x : f32 to bf16
  tt.return %narrow : bf16
}

// Through f32, this would round twice.
// LATE-LABEL: @from_double
// CHECK-LABEL: @from_double
// CHECK-NOT: arith.truncf
tt.func @from_double(%x: f64) -> bf16 {
  %narrow = arith.truncf %x : f64 to bf16
  tt.return %narrow : bf16
}

// CHECK-LABEL: @intrinsic
// CHECK: %[[SCALAR:.*]] = arith.bitcast %arg0 : i16 to bf16
// CHECK: %[[SPLAT:.*]] = vector.broadcast %[[SCALAR]]
// CHECK: llvm.call_intrinsic "llvm.vp.fpext"(%[[SPLAT]]
tt.func @intrinsic(%x: bf16, %mask: vector<8xi1>, %length: i32) -> vector<8xf32> {
  %splat = vector.broadcast %x : bf16 to vector<8xbf16>
  %wide = llvm.call_intrinsic "llvm.vp.fpext"(%splat, %mask, %length) : (vector<8xbf16>, vector<8xi1>, i32) -> vector<8xf32>
  tt.return %wide : vector<8xf32>
}
