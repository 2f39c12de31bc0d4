"""index_add with colliding indices and masked lanes."""

import triton
import triton.language as tl


@triton.jit
def index_add(src_ptr, index_ptr, out_ptr, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    index = tl.load(index_ptr + i, i < n, other=0)
    value = tl.load(src_ptr + i, i < n, other=1000.0)
    tl.atomic_add(out_ptr + index, value, mask=(i < n) & (index != 5), sem="relaxed")
