"""Several small matrix products per program with one rank-3 dot."""

import triton
import triton.language as tl


@triton.jit
def bmm_kernel(a_ptr, b_ptr, c_ptr, B, M, N, K, BB: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    b = (tl.program_id(0) * BB + tl.arange(0, BB))[:, None, None]
    m = tl.arange(0, BM)[None, :, None]
    n = tl.arange(0, BN)[None, None, :]
    acc = tl.zeros((BB, BM, BN), tl.float32)
    for k0 in range(0, K, BK):
        ka = k0 + tl.arange(0, BK)[None, None, :]
        kb = k0 + tl.arange(0, BK)[None, :, None]
        lhs = tl.load(a_ptr + (b * M + m) * K + ka, (b < B) & (m < M) & (ka < K), other=0.0)
        rhs = tl.load(b_ptr + (b * K + kb) * N + n, (b < B) & (kb < K) & (n < N), other=0.0)
        acc += tl.dot(lhs, rhs)
    tl.store(c_ptr + (b * M + m) * N + n, acc, (b < B) & (m < M) & (n < N))
