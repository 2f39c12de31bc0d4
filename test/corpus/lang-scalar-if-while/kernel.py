"""Data-dependent scalar control flow: Collatz steps and a binary search per program."""

import triton
import triton.language as tl


@triton.jit
def walk_kernel(start_ptr, table_ptr, out_ptr, table_len, max_steps):
    pid = tl.program_id(0)
    start = tl.load(start_ptr + pid)
    value = start
    steps = 0
    peak = start
    while value != 1 and steps < max_steps:
        if value % 2 == 0:
            value //= 2
        else:
            value = 3 * value + 1
            if value > peak:
                peak = value
        steps += 1
    lo = 0
    hi = table_len
    while lo < hi:
        mid = (lo + hi) >> 1
        if tl.load(table_ptr + mid) <= start:
            lo = mid + 1
        else:
            hi = mid
    if steps == 0:
        kind = 10
    elif steps < 20 or peak == start:
        kind = 20
    elif not steps == max_steps:
        kind = 30
    else:
        kind = 40
    out_ptr += pid * 4
    tl.store(out_ptr, steps)
    tl.store(out_ptr + 1, peak)
    tl.store(out_ptr + 2, lo)
    tl.store(out_ptr + 3, kind)
