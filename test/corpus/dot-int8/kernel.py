"""W8A8 matmul: the exact int32 product, and its rescaled fp16 form."""

import triton
import triton.language as tl


@triton.jit
def w8a8_kernel(
    a_ptr, w_ptr, a_scale, w_scale, raw_ptr, y_ptr, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr
):
    m = tl.program_id(0) * BM + tl.arange(0, BM)
    n = tl.program_id(1) * BN + tl.arange(0, BN)
    k = tl.arange(0, BK)
    acc = tl.zeros((BM, BN), tl.int32)
    for k0 in range(0, K, BK):
        a = tl.load(a_ptr + m[:, None] * K + k0 + k[None, :], (m[:, None] < M) & (k0 + k[None, :] < K), other=0)
        w = tl.load(w_ptr + n[None, :] * K + k0 + k[:, None], (n[None, :] < N) & (k0 + k[:, None] < K), other=0)
        acc += tl.dot(a, w, out_dtype=tl.int32)
    offs = m[:, None] * N + n[None, :]
    inside = (m[:, None] < M) & (n[None, :] < N)
    tl.store(raw_ptr + offs, acc, inside)
    scale = tl.load(a_scale + m, m < M)[:, None] * tl.load(w_scale + n, n < N)[None, :]
    tl.store(y_ptr + offs, acc.to(tl.float32) * scale, inside)
