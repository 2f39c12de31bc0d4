"""Variable-length rows; programs with nothing to do leave early, and so does a helper."""

import triton
import triton.language as tl


@triton.jit
def gain_for(length):
    if length < 10:
        return 4.0
    if length < 100:
        return 2.0
    return 0.5


@triton.jit
def varlen_scale(x_ptr, cu_seqlens, skip_ptr, out_ptr, BLOCK: tl.constexpr):
    seq = tl.program_id(1)
    if tl.load(skip_ptr + seq) != 0:
        return
    begin = tl.load(cu_seqlens + seq)
    length = tl.load(cu_seqlens + seq + 1) - begin
    first = tl.program_id(0) * BLOCK
    if first >= length:
        return
    offs = first + tl.arange(0, BLOCK)
    if seq % 3 == 2:
        if length > 50:
            tl.store(out_ptr + begin + offs, 0.0, mask=offs < length)
            return
    x = tl.load(x_ptr + begin + offs, mask=offs < length)
    tl.store(out_ptr + begin + offs, x * gain_for(length), mask=offs < length)
