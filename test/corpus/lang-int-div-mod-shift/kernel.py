"""Run-time integer division truncates toward zero; compile-time division follows Python."""

import triton
import triton.language as tl


@triton.jit
def int_ops(a_ptr, b_ptr, out_ptr, n, d, NEG: tl.constexpr, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    m = i < n
    a = tl.load(a_ptr + i, m, other=0)
    b = tl.load(b_ptr + i, m, other=1)
    s = b & 31
    out = out_ptr + i
    tl.store(out, a // b, m)
    tl.store(out + n, a % b, m)
    tl.store(out + 2 * n, a // 8, m)
    tl.store(out + 3 * n, a % 8, m)
    tl.store(out + 4 * n, a // d + a % d, m)
    tl.store(out + 5 * n, a >> s, m)
    tl.store(out + 6 * n, (a.to(tl.uint32) >> s.to(tl.uint32)).to(tl.int32), m)
    tl.store(out + 7 * n, a << s, m)
    tl.store(out + 8 * n, (~a ^ b) | (-b & 0xF0), m)
    tl.store(out + 9 * n, tl.abs(a) + (NEG // 2) * 100 + NEG % 3, m)
