"""Matmul on the fnuz fp8 types of gfx942: e4m3 with bias 8 times e5m2 with bias 16."""

import triton
import triton.language as tl


@triton.jit
def fnuz_gemm(a_ptr, b_ptr, c_ptr, scale, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    m = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    n = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    acc = tl.zeros((BM, BN), tl.float32)
    for k0 in range(0, K, BK):
        k = k0 + tl.arange(0, BK)
        a = tl.load(a_ptr + (m % M) * K + k[None, :])
        b = tl.load(b_ptr + k[:, None] + (n % N) * K)
        acc = tl.dot(a, b, acc)
    tl.store(c_ptr + m * N + n, acc * scale, (m < M) & (n < N))
