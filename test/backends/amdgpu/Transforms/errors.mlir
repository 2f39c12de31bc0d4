// RUN: tilewright-opt %s --split-input-file --verify-diagnostics --ttg-set-workgroup --amdg-place-matrix-dots=chip=gfx942

#mfma = #amdg.mfma<{version = 4, warpsPerCTA = [2, 2], instrShape = [16, 16, 32], isTransposed = true}>
!a = tensor<32x32xf16, #ttg.dot_op<{opIdx = 0, parent = #mfma, kWidth = 4}>>
!b = tensor<32x32xf16, #ttg.dot_op<{opIdx = 1, parent = #mfma, kWidth = 4}>>
!c = tensor<32x32xf32, #mfma>

tt.func @another_chips_instruction(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{gfx942 has no matrix instruction for these types and shapes in this layout}}
  %0 = tt.dot %a, %b, %c : !a * !b -> !c
  tt.return
}

// -----

// The chip has this instruction, but would read the bytes as f8E4M3FNUZ.
#mfma = #amdg.mfma<{version = 4, warpsPerCTA = [2, 2], instrShape = [16, 16, 32], isTransposed = true}>
!a = tensor<32x32xf8E4M3FN, #ttg.dot_op<{opIdx = 0, parent = #mfma, kWidth = 8}>>
!b = tensor<32x32xf8E4M3FN, #ttg.dot_op<{opIdx = 1, parent = #mfma, kWidth = 8}>>
!c = tensor<32x32xf32, #mfma>

tt.func @another_chips_fp8(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{gfx942 has no matrix instruction}}
  %0 = tt.dot %a, %b, %c : !a * !b -> !c
  tt.return
}

// -----

// Transposed, the instruction's rows are the tensor's 8 columns.
#mfma = #amdg.mfma<{version = 3, warpsPerCTA = [4, 1], instrShape = [16, 16, 16], isTransposed = true}>
!a = tensor<64x32xf16, #ttg.dot_op<{opIdx = 0, parent = #mfma, kWidth = 4}>>
!b = tensor<32x8xf16, #ttg.dot_op<{opIdx = 1, parent = #mfma, kWidth = 4}>>
!c = tensor<64x8xf32, #mfma>

tt.func @too_few_rows(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{gfx942 has no matrix instruction}}
  %0 = tt.dot %a, %b, %c : !a * !b -> !c
  tt.return
}

// -----

// Four lanes with 16 elements each would cover K twice.
#mfma = #amdg.mfma<{version = 3, warpsPerCTA = [2, 2], instrShape = [16, 16, 16], isTransposed = true}>
!a = tensor<32x32xf16, #ttg.dot_op<{opIdx = 0, parent = #mfma, kWidth = 16}>>
!b = tensor<32x32xf16, #ttg.dot_op<{opIdx = 1, parent = #mfma, kWidth = 16}>>
!c = tensor<32x32xf32, #mfma>

tt.func @runs_past_k(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{gfx942 has no matrix instruction}}
  %0 = tt.dot %a, %b, %c : !a * !b -> !c
  tt.return
}

// -----

// Without elementBitWidth, the layout has the rows of the other instructions.
#mfma = #amdg.mfma<{version = 3, warpsPerCTA = [2, 2], instrShape = [16, 16, 4], isTransposed = true}>
!a = tensor<32x32xf64, #ttg.dot_op<{opIdx = 0, parent = #mfma, kWidth = 1}>>
!b = tensor<32x32xf64, #ttg.dot_op<{opIdx = 1, parent = #mfma, kWidth = 1}>>
!c = tensor<32x32xf64, #mfma>

tt.func @fp64_in_another_order(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{gfx942 has no matrix instruction}}
  %0 = tt.dot %a, %b, %c : !a * !b -> !c
  tt.return
}

// -----

// The reverse.
#mfma = #amdg.mfma<{version = 3, warpsPerCTA = [2, 2], instrShape = [16, 16, 16], isTransposed = true, elementBitWidth = 64}>
!a = tensor<32x32xf16, #ttg.dot_op<{opIdx = 0, parent = #mfma, kWidth = 4}>>
!b = tensor<32x32xf16, #ttg.dot_op<{opIdx = 1, parent = #mfma, kWidth = 4}>>
!c = tensor<32x32xf32, #mfma>

tt.func @fp16_in_the_order_of_fp64(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{gfx942 has no matrix instruction}}
  %0 = tt.dot %a, %b, %c : !a * !b -> !c
  tt.return
}

// -----

// The instruction sums in fp32.
#mfma = #amdg.mfma<{version = 3, warpsPerCTA = [2, 2], instrShape = [16, 16, 4], isTransposed = true}>
!a = tensor<32x32xf32, #ttg.dot_op<{opIdx = 0, parent = #mfma, kWidth = 1}>>
!b = tensor<32x32xf32, #ttg.dot_op<{opIdx = 1, parent = #mfma, kWidth = 1}>>
!c = tensor<32x32xf64, #mfma>

tt.func @wider_sum(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{gfx942 has no matrix instruction}}
  %0 = tt.dot %a, %b, %c : !a * !b -> !c
  tt.return
}

// -----

// This one sums in fp64.
#mfma = #amdg.mfma<{version = 3, warpsPerCTA = [2, 2], instrShape = [16, 16, 4], isTransposed = true, elementBitWidth = 64}>
!a = tensor<32x32xf64, #ttg.dot_op<{opIdx = 0, parent = #mfma, kWidth = 1}>>
!b = tensor<32x32xf64, #ttg.dot_op<{opIdx = 1, parent = #mfma, kWidth = 1}>>
!c = tensor<32x32xf32, #mfma>

tt.func @narrower_sum(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{gfx942 has no matrix instruction}}
  %0 = tt.dot %a, %b, %c : !a * !b -> !c
  tt.return
}
