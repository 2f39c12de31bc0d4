"""tl.gather along either axis of a tile, with index shapes that differ from the source."""

import triton
import triton.language as tl


@triton.jit
def gather_kernel(
    x_ptr, col_ptr, row_ptr, by_col_ptr, by_row_ptr, R: tl.constexpr, C: tl.constexpr, PICK: tl.constexpr
):
    p = tl.program_id(0)
    r, c, k = tl.arange(0, R), tl.arange(0, C), tl.arange(0, PICK)
    x = tl.load(x_ptr + (p * R + r[:, None]) * C + c[None, :])
    narrow = (p * R + r[:, None]) * PICK + k[None, :]
    tl.store(by_col_ptr + narrow, tl.gather(x, tl.load(col_ptr + narrow), axis=1))
    tall = (p * PICK + k[:, None]) * C + c[None, :]
    tl.store(by_row_ptr + tall, x.gather(tl.load(row_ptr + tall), 0))
