"""argmax and argmin return the lowest index among equal values."""

import triton
import triton.language as tl


@triton.jit
def arg_kernel(x_ptr, best_ptr, where_ptr, low_ptr, R, C, BR: tl.constexpr, BC: tl.constexpr):
    p = tl.program_id(0)
    r, c = tl.arange(0, BR), tl.arange(0, BC)
    m = (r[:, None] < R) & (c[None, :] < C)
    x = tl.load(x_ptr + (p * R + r[:, None]) * C + c[None, :], m, other=float("-inf"))
    best, index = tl.max(x, axis=1, return_indices=True)
    tl.store(best_ptr + p * R + r, best, r < R)
    tl.store(where_ptr + p * R + r, index, r < R)
    tl.store(low_ptr + p * C + c, tl.argmin(tl.where(m, x, float("inf")), axis=0, tie_break_left=True), c < C)
