"""Row-wise sort in both directions, padded with infinities."""

import triton
import triton.language as tl


@triton.jit
def sort_rows(x_ptr, up_ptr, down_ptr, rows, cols, ld, ROWS: tl.constexpr, COLS: tl.constexpr):
    r = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    c = tl.arange(0, COLS)[None, :]
    m = (r < rows) & (c < cols)
    x = tl.load(x_ptr + r * ld + c, m, other=float("inf"))
    tl.store(up_ptr + r * ld + c, tl.sort(x), m)
    tl.store(down_ptr + r * ld + c, tl.sort(tl.where(m, x, -float("inf")), dim=1, descending=True), m)
