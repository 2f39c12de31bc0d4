"""X = X W: every output column needs the whole of the row that it overwrites."""

import triton
import triton.language as tl


@triton.jit
def project(x_ptr, w_ptr, out_ptr, rows, BLOCK_M: tl.constexpr, D: tl.constexpr):
    row = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    d = tl.arange(0, D)
    at, live = row[:, None] * D + d[None, :], row[:, None] < rows
    w = tl.load(w_ptr + d[:, None] * D + d[None, :])
    tl.store(out_ptr + at, tl.dot(tl.load(x_ptr + at, live, 0.0), w, input_precision="ieee"), live)
