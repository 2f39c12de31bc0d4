"""flip along each axis; cat may reorder, so its result is sorted before it is stored."""

import triton
import triton.language as tl


@triton.jit
def flip_kernel(x_ptr, y_ptr, flipped_ptr, merged_ptr, R: tl.constexpr, C: tl.constexpr):
    p = tl.program_id(0)
    offs = tl.arange(0, R)[:, None] * C + tl.arange(0, C)[None, :]
    x = tl.load(x_ptr + p * R * C + offs)
    tl.store(flipped_ptr + 2 * p * R * C + offs, tl.flip(x, 0))
    tl.store(flipped_ptr + (2 * p + 1) * R * C + offs, tl.flip(x, dim=1))
    a = tl.load(y_ptr + p * 256 + tl.arange(0, 128))
    b = tl.load(y_ptr + p * 256 + tl.arange(128, 256))
    tl.store(merged_ptr + p * 256 + tl.arange(0, 256), tl.sort(tl.cat(a, -b, can_reorder=True)))
