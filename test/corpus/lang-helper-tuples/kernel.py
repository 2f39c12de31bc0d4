"""Nested helpers with tuple results, keyword and default arguments, and one helper used at two types."""

import triton
import triton.language as tl


@triton.jit
def complex_mul(a, b):
    ar, ai = a
    br, bi = b
    return ar * br - ai * bi, ar * bi + ai * br


@triton.jit
def complex_pow(z, POWER: tl.constexpr = 2):
    if POWER == 1:
        return z
    else:
        return complex_mul(complex_pow(z, POWER - 1), z)


@triton.jit
def ordered(a, b):
    return tl.minimum(a, b), tl.maximum(a, b)


@triton.jit
def tile(n, BLOCK: tl.constexpr):
    offs = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    return offs, offs < n


@triton.jit
def poly_kernel(z_ptr, out_ptr, idx_ptr, n, BLOCK: tl.constexpr):
    offs, mask = tile(n, BLOCK=BLOCK)
    z = (tl.load(z_ptr + 2 * offs, mask), tl.load(z_ptr + 2 * offs + 1, mask))
    cube = complex_pow(z, POWER=3)
    sq_re, sq_im = complex_pow(z)
    lo, hi = ordered(cube[0] - sq_re, cube[1] - sq_im)
    lo, hi = hi, lo
    _, far = ordered(offs, n - offs)
    tl.store(out_ptr + 2 * offs, lo, mask)
    tl.store(out_ptr + 2 * offs + 1, hi, mask)
    tl.store(idx_ptr + offs, far, mask)
