import inspect

import triton
import triton.language as tl


def kernel(function):
    """As `triton.jit`, but nothing is specialized for being a multiple of 16, so a plan serves any address."""
    parameters = inspect.signature(function).parameters.values()
    names = [each.name for each in parameters if each.annotation is not tl.constexpr]
    return triton.jit(function, do_not_specialize_on_alignment=names)


@triton.jit
def indices(start, COUNT: tl.constexpr):
    return start + tl.arange(0, COUNT).to(tl.int64)


@triton.jit
def program_indices(AXIS: tl.constexpr, COUNT: tl.constexpr):
    """This program's block along an axis of the grid."""
    return indices(tl.program_id(AXIS).to(tl.int64) * COUNT, COUNT)


@triton.jit
def load_tile(ptr, rows, row_count, row_stride, columns, column_count, column_stride):
    """What lies outside the matrix is 0."""
    inside = (rows[:, None] < row_count) & (columns[None, :] < column_count)
    return tl.load(ptr + rows[:, None] * row_stride + columns[None, :] * column_stride, mask=inside, other=0)


@triton.jit
def store_tile(ptr, tile, rows, row_count, row_stride, columns, column_count, column_stride):
    inside = (rows[:, None] < row_count) & (columns[None, :] < column_count)
    tl.store(ptr + rows[:, None] * row_stride + columns[None, :] * column_stride, tile, mask=inside)


@triton.jit
def multiply_add(left, right, sums):
    return tl.dot(left, right, sums, input_precision="ieee", out_dtype=sums.dtype)
