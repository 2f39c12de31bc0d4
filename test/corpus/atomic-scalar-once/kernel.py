"""A scalar atomic runs once per program and a small tensor atomic once per element, however many warps there are."""

import triton
import triton.language as tl


@triton.jit
def work_queue(x_ptr, next_ptr, y_ptr, total_ptr, peak_ptr, lanes_ptr, n, BLOCK: tl.constexpr):
    job = tl.atomic_add(next_ptr, 1)
    i = job * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + i, i < n, other=0.0)
    tl.store(y_ptr + i, x + job, i < n)
    tl.atomic_add(total_ptr, tl.sum(x * x))
    tl.atomic_max(peak_ptr, tl.max(tl.abs(x)))
    if job % 2 == 1:
        tl.atomic_add(lanes_ptr + tl.arange(0, 4), tl.arange(1, 5))
