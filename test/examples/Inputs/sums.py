import triton
import triton.language as tl


@triton.jit
def sums(x_ptr):
    row = x_ptr + 64 * tl.program_id(0) + tl.arange(0, 64)
    tl.store(row, tl.cumsum(tl.cumsum(tl.load(row), 0), 0))
