"""A rotation of row halves, called with its output on top of its input."""

import triton
import triton.language as tl


@triton.jit
def rotate(x_ptr, out_ptr, cos_ptr, sin_ptr, half, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    at = tl.program_id(0) * 2 * half + i
    first, second = tl.load(x_ptr + at, i < half), tl.load(x_ptr + at + half, i < half)
    cos, sin = tl.load(cos_ptr + i, i < half), tl.load(sin_ptr + i, i < half)
    tl.store(out_ptr + at, first * cos - second * sin, i < half)
    tl.store(out_ptr + at + half, second * cos + first * sin, i < half)
