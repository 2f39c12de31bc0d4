"""Mixed-type arithmetic; each result is widened to fp64 so that the type it was computed in shows."""

import triton
import triton.language as tl


@triton.jit
def promote_kernel(i8_ptr, u8_ptr, i32_ptr, h_ptr, bf_ptr, f_ptr, out_ptr, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    m = i < n
    s8, u8, s32 = tl.load(i8_ptr + i, m), tl.load(u8_ptr + i, m), tl.load(i32_ptr + i, m)
    h, bf, f = tl.load(h_ptr + i, m), tl.load(bf_ptr + i, m), tl.load(f_ptr + i, m)
    results = (
        s8 + 100,  # a literal does not widen: wraps in int8
        s8 + u8,  # same width: unsigned wins
        s8 * s32,
        u8 - s32,
        s32 + s32.to(tl.uint32),
        h + 0.1,  # fp16
        h + f,
        bf * f,
        h + s8,  # fp16
        s32 * 0.5,  # fp32
        (s8 > 0) + s8,
        f.to(tl.float64) + h,
    )
    for row in tl.static_range(len(results)):
        tl.store(out_ptr + row * n + i, results[row].to(tl.float64), m)
