// RUN: tilewright-opt %s --cpu-narrow-integers --cse | FileCheck %s

// CHECK-LABEL: @nibbles
// CHECK: arith.shrui {{.*}} : tensor<8x4xi8>
// CHECK: arith.subi {{.*}} : tensor<8x4xi8>
// CHECK: arith.muli {{.*}} : tensor<8x4xi16>
// CHECK: (tensor<8x4xi16>) -> tensor<8xi16>
// CHECK-NEXT: arith.extsi
tt.func @nibbles(%q: tensor<8x4xi8>, %x: tensor<8x4xi8>) -> tensor<8xi32> {
  %c4 = arith.constant dense<4> : tensor<8x4xi32>
  %c8 = arith.constant dense<8> : tensor<8x4xi32>
  %bytes = arith.extui %q : tensor<8x4xi8> to tensor<8x4xi32>
  %high = arith.shrsi %bytes, %c4 : tensor<8x4xi32>
  %weights = arith.subi %high, %c8 : tensor<8x4xi32>
  %inputs = arith.extsi %x : tensor<8x4xi8> to tensor<8x4xi32>
  %products = arith.muli %weights, %inputs : tensor<8x4xi32>
  %sum = "tt.reduce"(%products) <{axis = 1 : i32}> ({
  ^bb0(%a: i32, %b: i32):
    %both = arith.addi %a, %b : i32
    tt.reduce.return %both : i32
  }) : (tensor<8x4xi32>) -> tensor<8xi32>
  tt.return %sum : tensor<8xi32>
}

// Twice the square of -128 is one too many.
// CHECK-LABEL: @just_too_large
// CHECK: arith.muli {{.*}} : tensor<8xi16>
// CHECK: arith.addi {{.*}} : tensor<8xi32>
tt.func @just_too_large(%x: tensor<8xi8>, %y: tensor<8xi8>) -> tensor<8xi32> {
  %a = arith.extsi %x : tensor<8xi8> to tensor<8xi32>
  %b = arith.extsi %y : tensor<8xi8> to tensor<8xi32>
  %product = arith.muli %a, %b : tensor<8xi32>
  %sum = arith.addi %product, %product : tensor<8xi32>
  tt.return %sum : tensor<8xi32>
}
