"""Pointers chosen by if, by a conditional expression and by where, and swapped in a loop."""

import triton
import triton.language as tl


@triton.jit
def select_kernel(a_ptr, b_ptr, flag_ptr, out_ptr, alt_ptr, n, steps, BLOCK: tl.constexpr):
    p = tl.program_id(0)
    i = tl.arange(0, BLOCK)
    m = i < n
    if tl.load(flag_ptr + p) > 0:
        cur = a_ptr + i
        other = b_ptr + i
    else:
        cur = b_ptr + (n - 1 - i)
        other = a_ptr + i
    acc = tl.zeros([BLOCK], tl.int32)
    for step in range(steps):
        acc = acc * 2 + tl.load(cur, m, other=0)
        cur, other = other + n, cur
        if step % 3 == p:
            cur += n
    acc += tl.load(tl.where(i % 3 == 0, a_ptr + p * n + i, b_ptr + i // 2), m, other=0)
    dst = out_ptr if p % 2 == 0 else alt_ptr
    tl.store(dst + (p // 2) * BLOCK + i, acc, m)
