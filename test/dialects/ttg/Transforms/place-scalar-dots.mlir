// RUN: tilewright-opt %s --ttg-set-workgroup --ttg-place-scalar-dots | FileCheck %s

// Each lane gets an 8x8 block, and int8 is widened so that no product wraps.
// CHECK: #blocked = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 8], warpsPerCTA = [2, 2]
// CHECK: arith.extsi {{.*}} to tensor<128x4xi32>
// CHECK: tt.dot {{.*}} tensor<128x4xi32, #ttg.dot_op<{opIdx = 0, parent = #blocked}>> *
// CHECK-SAME: tensor<4x128xi32, #ttg.dot_op<{opIdx = 1, parent = #blocked}>> -> tensor<128x128xi32, #blocked>
tt.func @thin(%a: tensor<128x4xi8>, %b: tensor<4x128xi8>, %c: tensor<128x128xi32>) {
  %0 = tt.dot %a, %b, %c : tensor<128x4xi8> * tensor<4x128xi8> -> tensor<128x128xi32>
  tt.return
}
