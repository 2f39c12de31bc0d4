"""Philox random numbers: integers and uniforms are exact, normals are close."""

import triton
import triton.language as tl


@triton.jit
def random_kernel(bits_ptr, uniform_ptr, normal_ptr, n, seed, first, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    m = i < n
    tl.store(bits_ptr + i, tl.randint(7, i), m)
    _, _, third, fourth = tl.randint4x(seed, first + i)
    tl.store(bits_ptr + n + i, third ^ fourth, m)
    tl.store(uniform_ptr + i, tl.rand(seed, i), m)
    tl.store(normal_ptr + i, tl.randn(seed + 1, i), m)
