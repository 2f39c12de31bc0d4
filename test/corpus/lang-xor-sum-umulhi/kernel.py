"""Row checksums, and division by a constant through a high multiply."""

import triton
import triton.language as tl


@triton.jit
def checksum_kernel(x_ptr, high_ptr, quot_ptr, sum_ptr, n, magic, SHIFT: tl.constexpr, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    i = tl.arange(0, BLOCK)
    x = tl.load(x_ptr + row * n + i, i < n, other=0)
    high = tl.umulhi(x, x ^ 0x5BD1E995)
    tl.store(high_ptr + row * n + i, high, i < n)
    tl.store(quot_ptr + row * n + i, tl.umulhi(x, magic) >> SHIFT, i < n)
    tl.store(sum_ptr + 3 * row, tl.xor_sum(high, axis=0))
    tl.store(sum_ptr + 3 * row + 1, tl.sum(x, axis=0))
    tl.store(sum_ptr + 3 * row + 2, tl.max(x, axis=0))
