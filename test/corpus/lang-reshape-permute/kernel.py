"""Shape operations keep row-major element order."""

import triton
import triton.language as tl


@triton.jit
def shuffle_kernel(x_ptr, out_ptr, pooled_ptr, n, A: tl.constexpr, B: tl.constexpr, C: tl.constexpr):
    SIZE: tl.constexpr = A * B * C
    p = tl.program_id(0)
    i = tl.arange(0, SIZE)
    x = tl.load(x_ptr + p * SIZE + i, p * SIZE + i < n, other=0.0)
    cube = tl.reshape(x, (A, B, C))
    out = out_ptr + p * 4 * SIZE + i
    tl.store(out, tl.ravel(tl.permute(cube, (2, 0, 1))))
    tl.store(out + SIZE, cube.permute(1, 0, 2).reshape(SIZE))
    tl.store(out + 2 * SIZE, x.reshape(A * B, C).T.reshape([SIZE]))
    tl.store(out + 3 * SIZE, tl.trans(x.reshape(2, A // 2, B, C), 3, 1, 0, 2).reshape(x.shape))
    pooled = tl.max(cube.reshape(SIZE // 4, 4), axis=1)
    tl.store(pooled_ptr + p * pooled.shape[0] + tl.arange(0, SIZE // 4), pooled)
