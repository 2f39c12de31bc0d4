"""Built-in scans along both axes, with a carry from one chunk of columns to the next."""

import triton
import triton.language as tl


@triton.jit
def scan_kernel(k_ptr, g_ptr, sum_ptr, prod_ptr, R, N, BR: tl.constexpr, BN: tl.constexpr):
    r = tl.arange(0, BR)[:, None]
    carry = tl.zeros([BR, 1], tl.int32)
    for start in range(0, N, BN):
        c = start + tl.arange(0, BN)[None, :]
        offs = (tl.program_id(0) * R + r) * N + c
        m = (r < R) & (c < N)
        k = tl.load(k_ptr + offs, m, other=0)
        tl.store(sum_ptr + offs, carry + tl.cumsum(k, axis=1), m)
        carry += tl.sum(k, axis=1, keep_dims=True)
        tl.store(prod_ptr + offs, tl.cumprod(tl.load(g_ptr + offs, m, other=1.0), axis=0, reverse=True), m)
