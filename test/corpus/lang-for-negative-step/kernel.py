"""Loops that count down, have a run-time step, or run zero times."""

import triton
import triton.language as tl


@triton.jit
def countdown_kernel(x_ptr, out_ptr, last_ptr, T, N, step, BLOCK: tl.constexpr):
    pid = tl.program_id(0)
    cols = tl.arange(0, BLOCK)
    ok = cols < N
    horner = tl.zeros([BLOCK], tl.int32)
    for t in range(T - 1 - pid, -1, -1):
        horner = (horner * 3 + tl.load(x_ptr + t * N + cols, mask=ok, other=0)) & 0xFFFF
    last = -1
    strided = tl.zeros_like(horner)
    for t in range(T - 1, 2 * pid, -3):
        strided += t * tl.load(x_ptr + t * N + cols, mask=ok, other=0)
        last = t
    for t in range(pid, T, step):
        for u in range(t, t - 2, -1):
            strided -= u
    tl.store(out_ptr + (2 * pid) * BLOCK + cols, horner, mask=ok)
    tl.store(out_ptr + (2 * pid + 1) * BLOCK + cols, strided, mask=ok)
    tl.store(last_ptr + pid, last)
