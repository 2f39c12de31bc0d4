"""NaN and infinity through minimum, maximum, clamp, comparisons and where."""

import triton
import triton.language as tl


@triton.jit
def nan_kernel(a_ptr, b_ptr, out_ptr, n, limit, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    m = i < n
    a = tl.load(a_ptr + i, m)
    b = tl.load(b_ptr + i, m)
    out = out_ptr + i
    tl.store(out, tl.minimum(a, b), m)
    tl.store(out + n, tl.maximum(a, b), m)
    tl.store(out + 2 * n, tl.minimum(a, b, propagate_nan=tl.PropagateNan.ALL), m)
    tl.store(out + 3 * n, tl.maximum(a, b, propagate_nan=tl.PropagateNan.ALL), m)
    tl.store(out + 4 * n, tl.clamp(a, -0.5, limit, propagate_nan=tl.PropagateNan.ALL), m)
    tl.store(out + 5 * n, tl.clamp(tl.where(a != a, 0.25, a), -limit, limit), m)
    flags = (a < b) * 1 + (a <= b) * 2 + (a == b) * 4 + (a != b) * 8 + (a > b) * 16 + (~(a >= b)) * 32
    tl.store(out + 6 * n, flags, m)
    tl.store(out + 7 * n, tl.where(tl.abs(a) == float("inf"), float("nan"), a - b), m)
