"""A 3-D tile built by broadcasting, reduced along each axis in turn."""

import triton
import triton.language as tl


@triton.jit
def outer_kernel(
    u_ptr,
    v_ptr,
    cube_ptr,
    s0_ptr,
    s1_ptr,
    s2_ptr,
    total_ptr,
    A,
    B,
    C,
    BA: tl.constexpr,
    BB: tl.constexpr,
    BC: tl.constexpr,
):
    p = tl.program_id(0)
    a, b, c = tl.arange(0, BA), tl.arange(0, BB), tl.arange(0, BC)
    u = tl.load(u_ptr + (p * A + a[:, None]) * C + c, (a[:, None] < A) & (c < C), other=0)
    v = tl.load(v_ptr + b, b < B, other=0)
    left, right = tl.broadcast(tl.expand_dims(u, 1), v[None, :, None])
    inside = (a < A)[:, None, None] & (b < B)[None, :, None] & (c < C)[None, None, :]
    cube = tl.where(inside, left * right + c - p, 0)
    tl.store(cube_ptr + ((p * A + a[:, None, None]) * B + b[None, :, None]) * C + c[None, None, :], cube, inside)
    tl.store(s0_ptr + (p * B + b[:, None]) * C + c[None, :], tl.sum(cube, 0), (b[:, None] < B) & (c[None, :] < C))
    tl.store(s1_ptr + (p * A + a[:, None]) * C + c[None, :], tl.max(cube, 1), (a[:, None] < A) & (c[None, :] < C))
    tl.store(s2_ptr + (p * A + a[:, None]) * B + b[None, :], tl.min(cube, -1), (a[:, None] < A) & (b[None, :] < B))
    tl.store(total_ptr + p, tl.sum(cube))
