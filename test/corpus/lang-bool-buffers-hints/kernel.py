"""Boolean buffers and scalars, a 3-D grid, and the hints that must not change a result."""

import triton
import triton.language as tl


@triton.jit(do_not_specialize=["n"])
def masked_fill(x_ptr, keep_ptr, out_ptr, hit_ptr, n, invert, fill, BLOCK: tl.constexpr):
    pid = (tl.program_id(2) * tl.num_programs(1) + tl.program_id(1)) * tl.num_programs(0) + tl.program_id(0)
    tl.assume(pid >= 0)
    tl.assume(n > 0)
    i = tl.max_contiguous(tl.multiple_of(pid * BLOCK + tl.arange(0, BLOCK), BLOCK), BLOCK)
    m = i < n
    keep = tl.load(keep_ptr + i, m, other=False, cache_modifier=".ca")
    if invert:
        keep = ~keep
    x = tl.load(x_ptr + i, m & keep, other=fill, cache_modifier=".cg")
    tl.device_assert(i >= 0, "negative offset")
    tl.store(out_ptr + i, x, m, cache_modifier=".cs")
    tl.store(hit_ptr + i, (x > 0) ^ keep, m)
