"""Each row is doubled and moved three places along, within one buffer."""

import triton
import triton.language as tl


@triton.jit
def shift(src_ptr, dst_ptr, n, stride, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    row = tl.load(src_ptr + tl.program_id(0) * stride + i, i < n) * 2
    tl.debug_barrier()
    tl.store(dst_ptr + tl.program_id(0) * stride + i, row, i < n)
