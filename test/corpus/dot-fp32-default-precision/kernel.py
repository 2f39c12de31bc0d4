"""An fp32 dot at the target's default precision, through block pointers; the tolerance allows tf32."""

import triton
import triton.language as tl


@triton.jit
def gemm_blocks(a_ptr, b_ptr, c_ptr, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    m0, n0 = tl.program_id(0) * BM, tl.program_id(1) * BN
    a_blk = tl.make_block_ptr(a_ptr, (M, K), (K, 1), (m0, 0), (BM, BK), (1, 0))
    b_blk = tl.make_block_ptr(b_ptr, (K, N), (1, K), (0, n0), (BK, BN), (0, 1))
    acc = tl.zeros((BM, BN), tl.float32)
    for _ in range(0, K, BK):
        acc += tl.dot(
            tl.load(a_blk, boundary_check=(0, 1), padding_option="zero"),
            tl.load(b_blk, boundary_check=(0, 1), padding_option="zero"),
        )
        a_blk = tl.advance(a_blk, (0, BK))
        b_blk = tl.advance(b_blk, (BK, 0))
    tl.store(tl.make_block_ptr(c_ptr, (M, N), (N, 1), (m0, n0), (BM, BN), (1, 0)), acc, boundary_check=(0, 1))
