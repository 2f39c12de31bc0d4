"""A global constant comes from NumPy's description of a type."""

import numpy as np
import triton
import triton.language as tl

HALF_MAX = tl.constexpr(float(np.finfo(np.float16).max))


@triton.jit
def saturate(x_ptr, out_ptr):
    i = tl.arange(0, 64)
    tl.store(out_ptr + i, tl.clamp(tl.load(x_ptr + i), -HALF_MAX, HALF_MAX))
