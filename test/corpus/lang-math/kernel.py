"""The tl.math functions in fp32."""

import triton
import triton.language as tl


@triton.jit
def math_kernel(x_ptr, p_ptr, out_ptr, exact_ptr, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    m = i < n
    x = tl.load(x_ptr + i, m, other=0.0)
    p = tl.load(p_ptr + i, m, other=1.0)
    close = (
        tl.exp(x),
        tl.exp2(x),
        tl.log(p),
        tl.math.log2(p),
        tl.sin(x),
        tl.cos(x),
        tl.erf(x),
        tl.sqrt(p),
        tl.math.rsqrt(p),
        tl.sigmoid(x),
        tl.fdiv(x, p),
        tl.fma(x, p, x),
    )
    for k in tl.static_range(12):
        tl.store(out_ptr + k * n + i, close[k], m)
    exact = (tl.floor(x), tl.ceil(x), tl.abs(x), tl.sqrt_rn(p), tl.div_rn(x, p), x % 2.0)
    for k in tl.static_range(6):
        tl.store(exact_ptr + k * n + i, exact[k], m)
