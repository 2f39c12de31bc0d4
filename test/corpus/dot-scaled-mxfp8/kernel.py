"""Microscaled e4m3 activations against unscaled bf16 weights."""

import triton
import triton.language as tl


@triton.jit
def mxfp8_gemm(a_ptr, a_scale_ptr, b_ptr, c_ptr, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    m = tl.program_id(0) * BM + tl.arange(0, BM)
    n = tl.program_id(1) * BN + tl.arange(0, BN)
    acc = tl.zeros((BM, BN), tl.float32)
    for k0 in range(0, K, BK):
        k = k0 + tl.arange(0, BK)
        a = tl.load(a_ptr + (m % M)[:, None] * K + k[None, :])
        a_scale = tl.load(a_scale_ptr + (m % M)[:, None] * (K // 32) + k0 // 32 + tl.arange(0, BK // 32)[None, :])
        b = tl.load(b_ptr + k[:, None] * N + n[None, :], n[None, :] < N, other=0.0)
        acc += tl.dot_scaled(a, a_scale, "e4m3", b, None, "bf16")
    tl.store(c_ptr + m[:, None] * N + n[None, :], acc, (m[:, None] < M) & (n[None, :] < N))
