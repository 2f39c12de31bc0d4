"""C = alpha * A @ B + C in fp64."""

import triton
import triton.language as tl


@triton.jit
def dgemm(a_ptr, b_ptr, c_ptr, M, N, K, ldc, ALPHA: tl.constexpr, TILE: tl.constexpr, BK: tl.constexpr):
    m = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    n = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    acc = tl.zeros((TILE, TILE), tl.float64)
    for k0 in range(0, K, BK):
        k = k0 + tl.arange(0, BK)
        a = tl.load(a_ptr + m * K + k[None, :], (m < M) & (k[None, :] < K), other=0.0)
        b = tl.load(b_ptr + k[:, None] * N + n, (k[:, None] < K) & (n < N), other=0.0)
        acc = tl.dot(a, b, acc, input_precision="ieee", out_dtype=tl.float64)
    c = c_ptr + m * ldc + n
    tl.store(c, ALPHA * acc + tl.load(c, (m < M) & (n < N)), (m < M) & (n < N))
