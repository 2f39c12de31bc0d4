"""Rotary position embedding, in place on Q and K; only the first 2 * HALF features of a head rotate."""

import triton
import triton.language as tl


@triton.jit
def rotate(base, cos, sin, heads, D: tl.constexpr, HALF: tl.constexpr, PAD_HEADS: tl.constexpr):
    h = tl.arange(0, PAD_HEADS)[:, None]
    i = tl.arange(0, cos.shape[0])[None, :]
    m = (h < heads) & (i < HALF)
    lo = tl.load(base + h * D + i, m, other=0).to(cos.dtype)
    hi = tl.load(base + h * D + HALF + i, m, other=0).to(cos.dtype)
    tl.store(base + h * D + i, lo * cos - hi * sin, m)
    tl.store(base + h * D + HALF + i, hi * cos + lo * sin, m)


@triton.jit
def rope_kernel(
    q_ptr,
    k_ptr,
    table_ptr,
    pos_ptr,
    q_heads,
    k_heads,
    D: tl.constexpr,
    HALF: tl.constexpr,
    PAD_HALF: tl.constexpr,
    BACKWARD: tl.constexpr = False,
):
    token = tl.program_id(0)
    i = tl.arange(0, PAD_HALF)
    row = table_ptr + tl.load(pos_ptr + token) * (2 * HALF)
    cos = tl.load(row + i, i < HALF, other=0)
    sin = tl.load(row + HALF + i, i < HALF, other=0)
    if BACKWARD:
        sin = -sin
    rotate(q_ptr + token * q_heads * D, cos, sin, q_heads, D, HALF, 8)
    rotate(k_ptr + token * k_heads * D, cos, sin, k_heads, D, HALF, 4)
