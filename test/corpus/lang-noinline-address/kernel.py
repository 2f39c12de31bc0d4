"""A helper that stays a real call, takes a pointer and returns two scalars; address arithmetic on integers."""

import triton
import triton.language as tl


@triton.jit(noinline=True)
def locate(table_ptr, row, width):
    begin = tl.load(table_ptr + row)
    return begin, tl.minimum(tl.load(table_ptr + row + 1) - begin, width)


@triton.jit
def pad_rows(bytes_table, packed_ptr, out_ptr, width, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    begin, size = locate(bytes_table, row, 2 * width)
    src = (packed_ptr.to(tl.int64) + begin).to(tl.pointer_type(tl.float16))
    i = tl.arange(0, BLOCK)
    tl.store(out_ptr + row * BLOCK + i, tl.load(src + i, 2 * i < size, other=0.0), i < width)
