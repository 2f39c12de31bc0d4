"""fp16 adds that start on an odd element and have odd lengths; the neighbouring halves must not change."""

import triton
import triton.language as tl


@triton.jit
def accumulate_rows(x_ptr, out_ptr, first, n, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    i = tl.arange(0, BLOCK)
    live = (i < n - 2 * row) & (i % 7 != 3)
    x = tl.load(x_ptr + row * BLOCK + i)
    tl.atomic_add(out_ptr + first + row % 2 + i, x, mask=live)
