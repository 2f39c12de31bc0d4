// A scaled dot that comes with its layouts must pair each element with its own scale.

// DEFINE: %{place} = tilewright-opt --ttg-set-workgroup --amdg-place-matrix-dots=chip=gfx950
// RUN: %{place} %s | FileCheck %s
// RUN: sed 's/kWidth = 16/kWidth = 8/' %s | not %{place} 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: sed 's/\[0, 1\], \[0, 2\]/[0, 2], [0, 1]/' %s | not %{place} 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: sed 's/fastMath = false/&, lhs_k_pack = false/; s/32x64xi8/16x128xi8/' %s | not %{place} 2>&1 | FileCheck %s --check-prefix=REFUSED

#mfma = #amdg.mfma<{version = 4, warpsPerCTA = [2, 2], instrShape = [16, 16, 128], isTransposed = true}>
#a_scale = #ttg.linear<{register = [], lane = [[1, 0], [2, 0], [4, 0], [8, 0], [0, 1], [0, 2]], warp = [[0, 0], [16, 0]], block = []}>
#b_scale = #ttg.linear<{register = [], lane = [[1, 0], [2, 0], [4, 0], [8, 0], [0, 1], [0, 2]], warp = [[16, 0], [0, 0]], block = []}>
!a = tensor<32x64xi8, #ttg.dot_op<{opIdx = 0, parent = #mfma, kWidth = 16}>>
!b = tensor<64x32xi8, #ttg.dot_op<{opIdx = 1, parent = #mfma, kWidth = 16}>>
!a_scale = tensor<32x4xi8, #a_scale>
!b_scale = tensor<32x4xi8, #b_scale>
!c = tensor<32x32xf32, #mfma>

// CHECK: tt.dot_scaled
// REFUSED: error: gfx950 has no matrix instruction for these types and shapes in this layout
tt.func @scaled(%a: !a, %a_scale: !a_scale, %b: !b, %b_scale: !b_scale, %c: !c) {
  %0 = tt.dot_scaled %a scale %a_scale, %b scale %b_scale, %c lhs = e2m1 rhs = e2m1 {fastMath = false} : !a, !a_scale * !b, !b_scale -> !c
  tt.return
}
