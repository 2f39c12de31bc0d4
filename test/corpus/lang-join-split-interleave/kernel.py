"""One butterfly stage on adjacent pairs."""

import triton
import triton.language as tl


@triton.jit
def butterfly_kernel(x_ptr, mixed_ptr, planar_ptr, rows, ROWS: tl.constexpr, COLS: tl.constexpr):
    r = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    offs = r[:, None] * COLS + tl.arange(0, COLS)[None, :]
    m = r[:, None] < rows
    even, odd = tl.split(tl.load(x_ptr + offs, m, other=0.0).reshape(ROWS, COLS // 2, 2))
    tl.store(mixed_ptr + offs, tl.interleave(even + odd, even - odd), m)
    planes = tl.join(odd, even).permute(0, 2, 1)
    tl.store(planar_ptr + offs, planes.reshape(ROWS, COLS), m)
