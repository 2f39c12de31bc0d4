"""A first-order recurrence as a scan whose combiner does not commute, forward and in reverse."""

import triton
import triton.language as tl


@triton.jit
def compose(gain_a, shift_a, gain_b, shift_b):
    return gain_a * gain_b, shift_a * gain_b + shift_b


@triton.jit
def recurrence_kernel(gain_ptr, x_ptr, fwd_ptr, bwd_ptr, T, BLOCK: tl.constexpr):
    t = tl.arange(0, BLOCK)
    offs = tl.program_id(0) * T + t
    gain = tl.load(gain_ptr + offs, t < T, other=1.0)
    x = tl.load(x_ptr + offs, t < T, other=0.0)
    _, forward = tl.associative_scan((gain, x), 0, compose)
    _, backward = tl.associative_scan((gain, x), axis=0, combine_fn=compose, reverse=True)
    tl.store(fwd_ptr + offs, forward, t < T)
    tl.store(bwd_ptr + offs, backward, t < T)
