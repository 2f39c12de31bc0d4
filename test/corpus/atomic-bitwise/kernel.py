"""Bit sets built with or, cleared with and, and toggled with xor."""

import triton
import triton.language as tl


@triton.jit
def bitset_kernel(id_ptr, set_ptr, clear_ptr, parity_ptr, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    m = i < n
    ident = tl.load(id_ptr + i, m, other=1)
    bit = 1 << (ident & 31)
    tl.atomic_or(set_ptr + (ident >> 5), bit, mask=m)
    tl.atomic_and(clear_ptr + (ident >> 5), ~bit, mask=m & (i % 2 == 0), sem="release")
    tl.atomic_xor(parity_ptr + ident // 64, tl.full([BLOCK], 1, tl.int64) << (ident % 64), mask=m)
