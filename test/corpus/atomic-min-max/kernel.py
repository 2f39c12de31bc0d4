"""Per-bin extremes of floats (some bins all negative), signed and unsigned integers."""

import triton
import triton.language as tl


@triton.jit
def extremes_kernel(x_ptr, k_ptr, bin_ptr, fmax_ptr, fmin_ptr, imin_ptr, umax_ptr, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    m = i < n
    b = tl.load(bin_ptr + i, m, other=0)
    x = tl.load(x_ptr + i, m, other=1e9)
    k = tl.load(k_ptr + i, m, other=-1)
    tl.atomic_max(fmax_ptr + b, x, mask=m)
    tl.atomic_min(fmin_ptr + b, x, mask=m)
    tl.atomic_min(imin_ptr + b, k, mask=m)
    tl.atomic_max(umax_ptr + b, k.to(tl.uint32), mask=m)
