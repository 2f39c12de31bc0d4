"""The smallest tile, with more warps than it can use, and an fp16 result straight from the dot."""

import triton
import triton.language as tl


@triton.jit
def tiny_dot(a_ptr, b_ptr, c_ptr, h_ptr, n):
    i = tl.arange(0, 16)
    offs = tl.program_id(0) * n * n + i[:, None] * n + i[None, :]
    m = (i[:, None] < n) & (i[None, :] < n)
    a = tl.load(a_ptr + offs, m, other=0.0)
    b = tl.load(b_ptr + offs, m, other=0.0)
    tl.store(c_ptr + offs, tl.dot(a, b), m)
    tl.store(h_ptr + offs, tl.dot(b, a, out_dtype=tl.float16), m)
