"""Tiled out-of-place transpose."""

import triton
import triton.language as tl


@triton.jit
def transpose_kernel(src_ptr, dst_ptr, rows, cols, src_stride, dst_stride, TILE_R: tl.constexpr, TILE_C: tl.constexpr):
    r = tl.program_id(0) * TILE_R + tl.arange(0, TILE_R)
    c = tl.program_id(1) * TILE_C + tl.arange(0, TILE_C)
    tile = tl.load(src_ptr + r[:, None] * src_stride + c[None, :], mask=(r[:, None] < rows) & (c[None, :] < cols))
    tl.store(
        dst_ptr + c[:, None] * dst_stride + r[None, :], tl.trans(tile), mask=(c[:, None] < cols) & (r[None, :] < rows)
    )
