"""Rounding of narrowing casts, float and integer conversions, and bit casts of values and pointers."""

import triton
import triton.language as tl


@triton.jit
def cast_kernel(x_ptr, k_ptr, half_ptr, brain_ptr, int_ptr, float_ptr, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    m = i < n
    x = tl.load(x_ptr + i, m, other=0.0)
    k = tl.load(k_ptr + i, m, other=0)
    tl.store(half_ptr + i, x, m)
    tl.store(half_ptr + n + i, x.to(tl.float16, fp_downcast_rounding="rtz"), m)
    tl.store(brain_ptr + i, tl.cast(x, tl.bfloat16), m)
    bits = x.to(tl.int32, bitcast=True)
    tl.store(int_ptr + i, x.to(tl.int32), m)
    tl.store(int_ptr + n + i, (bits >> 23) & 0xFF, m)
    tl.store(int_ptr + 2 * n + i, k.to(tl.int8), m)
    tl.store(int_ptr + 3 * n + i, k.to(tl.uint16), m)
    tl.store(int_ptr + 4 * n + i, x.to(tl.int1), m)
    tl.store(int_ptr + 5 * n + i, tl.abs(x).to(tl.uint32), m)
    tl.store(int_ptr + 6 * n + i, tl.load(x_ptr.to(tl.pointer_type(tl.int16)) + 2 * i + 1, m), m)
    tl.store(float_ptr + i, k.to(tl.float32), m)
    tl.store(float_ptr + n + i, k.to(tl.uint32).to(tl.float32), m)
    tl.store(float_ptr + 2 * n + i, (bits ^ (k & -0x80000000)).to(tl.float32, bitcast=True), m)
