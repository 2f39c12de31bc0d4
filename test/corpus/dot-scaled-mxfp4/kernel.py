"""Microscaled matmul: both operands are e2m1, two to a byte along K, with an e8m0 scale per 32 elements."""

import triton
import triton.language as tl


@triton.jit
def mxfp4_gemm(
    a_ptr, a_scale_ptr, b_ptr, b_scale_ptr, c_ptr, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr
):
    m = tl.program_id(0) * BM + tl.arange(0, BM)
    n = tl.program_id(1) * BN + tl.arange(0, BN)
    acc = tl.zeros((BM, BN), tl.float32)
    for step in range(K // BK):
        byte = step * (BK // 2) + tl.arange(0, BK // 2)
        group = step * (BK // 32) + tl.arange(0, BK // 32)
        a = tl.load(a_ptr + (m % M)[:, None] * (K // 2) + byte[None, :])
        b = tl.load(b_ptr + (n % N)[None, :] * (K // 2) + byte[:, None])
        a_scale = tl.load(a_scale_ptr + (m % M)[:, None] * (K // 32) + group[None, :])
        b_scale = tl.load(b_scale_ptr + (n % N)[:, None] * (K // 32) + group[None, :])
        acc = tl.dot_scaled(a, a_scale, "e2m1", b, b_scale, "e2m1", acc)
    tl.store(c_ptr + m[:, None] * N + n[None, :], acc, (m[:, None] < M) & (n[None, :] < N))
