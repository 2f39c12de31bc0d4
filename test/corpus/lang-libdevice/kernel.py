"""Device-library functions in fp32."""

import triton
import triton.language as tl
from triton.language.extra import libdevice


@triton.jit
def libdevice_kernel(x_ptr, p_ptr, out_ptr, class_ptr, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    m = i < n
    x = tl.load(x_ptr + i, m, other=0.0)
    p = tl.load(p_ptr + i, m, other=1.0)
    out = out_ptr + i
    tl.store(out, libdevice.tanh(x), m)
    tl.store(out + n, libdevice.pow(p, x), m)
    tl.store(out + 2 * n, libdevice.log1p(p), m)
    tl.store(out + 3 * n, libdevice.expm1(x), m)
    tl.store(out + 4 * n, libdevice.atan2(x, p), m)
    tl.store(out + 5 * n, libdevice.rsqrt(p), m)
    tl.store(out + 6 * n, libdevice.trunc(x), m)
    tl.store(out + 7 * n, libdevice.copysign(p, x), m)
    odd = tl.where(x > 2, float("inf"), tl.where(x < -2, float("nan"), x))
    tl.store(class_ptr + i, libdevice.isnan(odd).to(tl.int32) + 2 * libdevice.isinf(odd).to(tl.int32), m)
