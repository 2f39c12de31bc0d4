"""Tokens per expert, counted block by block with a masked histogram."""

import triton
import triton.language as tl


@triton.jit
def count_kernel(ids_ptr, counts_ptr, n, n_bins, BINS: tl.constexpr, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    counts = tl.zeros([BINS], tl.int32)
    for start in range(0, n, BLOCK):
        i = start + tl.arange(0, BLOCK)
        ids = tl.load(ids_ptr + row * n + i, i < n, other=0)
        counts += tl.histogram(ids, BINS, mask=i < n)
    b = tl.arange(0, BINS)
    tl.store(counts_ptr + row * BINS + b, counts, b < n_bins)
