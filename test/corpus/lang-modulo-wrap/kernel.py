"""A 2-D roll and a ring-buffer append: offsets wrap in the middle of a tile, some more than once."""

import triton
import triton.language as tl


@triton.jit
def roll_kernel(x_ptr, out_ptr, ring_ptr, R, C, dr, dc, head, capacity, BR: tl.constexpr, BC: tl.constexpr):
    r = tl.program_id(0) * BR + tl.arange(0, BR)
    c = tl.arange(0, BC)
    tile = tl.load(x_ptr + ((r + dr) % R)[:, None] * C + ((c + dc) % C)[None, :])
    tl.store(out_ptr + r[:, None] * BC + c[None, :], tile, r[:, None] < R)
    tl.store(ring_ptr + ((head + r) % capacity)[:, None] * C + c[None, :], tile, (r[:, None] < R) & (c[None, :] < C))
