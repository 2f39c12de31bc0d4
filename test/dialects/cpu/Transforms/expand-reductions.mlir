// RUN: tilewright-opt %s --cpu-expand-reductions | FileCheck %s

module attributes {cpu.machine = #cpu.machine<scalable = true, registerBits = 256, registers = 32, maxGroup = 8, maxFields = 8,
    costs = <arithmetic = 1, divide = 28, contiguous = 2, segment = 3, strided = 1, indexed = 1, reduction = 21, latency = 5>>} {

// CHECK-LABEL: @argmax
// CHECK: arith.maxnumf
// CHECK: arith.cmpf oeq
// CHECK: arith.minui
// CHECK-NOT: tt.gather
tt.func @argmax(%x: tensor<64xf32>) -> i32 {
  %positions = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %best:2 = "tt.reduce"(%x, %positions) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %i: i32, %b: f32, %j: i32):
    %beats = arith.cmpf ogt, %a, %b : f32
    %equal = arith.cmpf oeq, %a, %b : f32
    %earlier = arith.cmpi slt, %i, %j : i32
    %tie = arith.andi %equal, %earlier : i1
    %wins = arith.ori %beats, %tie : i1
    %value = arith.select %wins, %a, %b : f32
    %index = arith.select %wins, %i, %j : i32
    tt.reduce.return %value, %index : f32, i32
  }) : (tensor<64xf32>, tensor<64xi32>) -> (f32, i32)
  tt.return %best#1 : i32
}

// CHECK-LABEL: @accumulator
// CHECK: %[[TOTAL:.*]] = scf.for {{.*}} -> (f32)
// CHECK: tt.reduce
// CHECK: tt.return %[[TOTAL]]
tt.func @accumulator(%x: tensor<64xf32>, %first: i32, %last: i32, %step: i32) -> f32 {
  %zeros = arith.constant dense<0.0> : tensor<64xf32>
  %sums = scf.for %i = %first to %last step %step iter_args(%old = %zeros) -> tensor<64xf32> : i32 {
    %new = arith.addf %old, %x : tensor<64xf32>
    scf.yield %new : tensor<64xf32>
  }
  %sum = "tt.reduce"(%sums) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<64xf32>) -> f32
  tt.return %sum : f32
}

// Each of the 64 ones counts.
// CHECK-LABEL: @accumulator_from_one
// CHECK: scf.for {{.*}} -> (tensor<64xf32>)
tt.func @accumulator_from_one(%x: tensor<64xf32>, %first: i32, %last: i32, %step: i32) -> f32 {
  %ones = arith.constant dense<1.0> : tensor<64xf32>
  %sums = scf.for %i = %first to %last step %step iter_args(%old = %ones) -> tensor<64xf32> : i32 {
    %new = arith.addf %old, %x : tensor<64xf32>
    scf.yield %new : tensor<64xf32>
  }
  %sum = "tt.reduce"(%sums) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<64xf32>) -> f32
  tt.return %sum : f32
}

// CHECK-LABEL: @short_rows
// CHECK: (tensor<128x4xf32>) -> tensor<128xf32>
// CHECK: (tensor<32x4xf32>) -> tensor<32xf32>
tt.func @short_rows(%x: tensor<32x16xf32>) -> tensor<32xf32> {
  %sum = "tt.reduce"(%x) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<32x16xf32>) -> tensor<32xf32>
  tt.return %sum : tensor<32xf32>
}

}
