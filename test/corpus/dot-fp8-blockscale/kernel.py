"""e4m3 matmul with one scale per activation group and one per weight block."""

import triton
import triton.language as tl


@triton.jit
def fp8_block_gemm(
    a_ptr, b_ptr, as_ptr, bs_ptr, c_ptr, M, N, K, BM: tl.constexpr, BN: tl.constexpr, GROUP: tl.constexpr
):
    m = tl.program_id(0) * BM + tl.arange(0, BM)
    n = tl.program_id(1) * BN + tl.arange(0, BN)
    k = tl.arange(0, GROUP)
    groups = K // GROUP
    a_tile = a_ptr + (m % M)[:, None] * K + k[None, :]
    b_tile = b_ptr + (n % N)[None, :] * K + k[:, None]
    acc = tl.zeros((BM, BN), tl.float32)
    for g in range(groups):
        a_scale = tl.load(as_ptr + (m % M) * groups + g)
        b_scale = tl.load(bs_ptr + tl.program_id(1) * groups + g)
        acc += tl.dot(tl.load(a_tile), tl.load(b_tile)) * a_scale[:, None] * b_scale
        a_tile += GROUP
        b_tile += GROUP
    tl.store(c_ptr + m[:, None] * N + n[None, :], acc, (m[:, None] < M) & (n[None, :] < N))
