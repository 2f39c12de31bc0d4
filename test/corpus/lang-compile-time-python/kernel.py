"""Compile-time Python: a tuple constant, a comprehension, a constexpr function, a function passed as an argument."""

import triton
import triton.language as tl
from triton import jit
from triton.language import constexpr
from triton.language import float32 as f32


@triton.constexpr_function
def padded(n):
    return 1 << (n - 1).bit_length()


@jit
def square(x):
    """Helpers may carry a docstring."""
    return x * x


@jit
def weighted(values, WEIGHTS: constexpr, fn: constexpr):
    total = tl.full(values[0].shape, 0, f32)
    for k in tl.static_range(len(WEIGHTS)):
        total += WEIGHTS[k] * fn(values[k])
    return total


@jit
def stencil_kernel(x_ptr, out_ptr, WIDTH: constexpr, SHIFTS: constexpr, WEIGHTS: constexpr):
    BLOCK: constexpr = padded(WIDTH)
    SCALE: constexpr = 2**-1 if WIDTH > 64 else max(WIDTH, 3)
    c = tl.arange(0, BLOCK)
    row = x_ptr + tl.program_id(0) * WIDTH
    taps = [tl.load(row + c + s, (c + s >= 0) & (c + s < WIDTH), other=0.0) for s in (SHIFTS[0], SHIFTS[1], SHIFTS[2])]
    y = weighted(taps, WEIGHTS, square) * SCALE
    if isinstance(y, tl.tensor) and y.dtype.is_floating() and x_ptr.dtype.element_ty.primitive_bitwidth == 32:
        y += min(SHIFTS[0], SHIFTS[2])
    else:
        pass
    tl.store(out_ptr + tl.program_id(0) * BLOCK + c, y, c < WIDTH)


if __name__ == "__main__":
    print(f"rows of 100 are padded to {padded(100):d}")
