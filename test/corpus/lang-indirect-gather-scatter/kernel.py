"""Rows fetched through one index list and written through another; a negative slot is skipped."""

import triton
import triton.language as tl


@triton.jit
def move_rows(table_ptr, src_ptr, slot_ptr, perm_ptr, cache_ptr, n, dim, ld, ROWS: tl.constexpr, DIM: tl.constexpr):
    i = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    d = tl.arange(0, DIM)
    src = tl.load(src_ptr + i, i < n, other=0)
    slot = tl.load(slot_ptr + i, i < n, other=-1)
    column = tl.load(perm_ptr + d, d < dim, other=0)
    m = (slot >= 0)[:, None] & (d < dim)[None, :]
    rows = tl.load(table_ptr + src[:, None] * dim + column[None, :], m)
    tl.store(cache_ptr + slot[:, None].to(tl.int64) * ld + d[None, :], rows, m)
