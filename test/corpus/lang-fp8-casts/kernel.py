"""Every finite e4m3 and e5m2 code decoded, and in-range fp32 values rounded to nearest even."""

import triton
import triton.language as tl


@triton.jit
def fp8_kernel(e4_ptr, e5_ptr, x_ptr, wide_ptr, e4_out, e5_out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    m = i < n
    tl.store(wide_ptr + i, tl.load(e4_ptr + i, m).to(tl.float32), m)
    tl.store(wide_ptr + n + i, tl.load(e5_ptr + i, m).to(tl.float16).to(tl.float32), m)
    x = tl.load(x_ptr + i, m)
    tl.store(e4_out + i, x.to(tl.float8e4nv), m)
    tl.store(e5_out + i, x.to(tl.float8e5), m)
