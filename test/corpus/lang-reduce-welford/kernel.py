"""Mean and variance in one pass with a three-operand reduction."""

import triton
import triton.language as tl


@triton.jit
def merge_moments(mean_a, m2_a, count_a, mean_b, m2_b, count_b):
    count = count_a + count_b
    share = tl.where(count == 0.0, 0.0, count_b / count)
    gap = mean_b - mean_a
    return mean_a + gap * share, m2_a + m2_b + gap * gap * count_a * share, count


@triton.jit
def moments_kernel(x_ptr, mean_ptr, var_ptr, rows, cols, XBLOCK: tl.constexpr, RBLOCK: tl.constexpr):
    r = tl.program_id(0) * XBLOCK + tl.arange(0, XBLOCK)
    mean = tl.zeros([XBLOCK, RBLOCK], tl.float32)
    m2 = tl.zeros([XBLOCK, RBLOCK], tl.float32)
    count = tl.zeros([XBLOCK, RBLOCK], tl.float32)
    for start in range(0, cols, RBLOCK):
        c = start + tl.arange(0, RBLOCK)
        m = (r < rows)[:, None] & (c < cols)[None, :]
        x = tl.load(x_ptr + r[:, None] * cols + c[None, :], m, other=0.0, eviction_policy="evict_first")
        mean, m2, count = merge_moments(mean, m2, count, x, 0.0, m.to(tl.float32))
    row_mean, row_m2, row_count = tl.reduce((mean, m2, count), 1, merge_moments)
    tl.store(mean_ptr + r, row_mean, r < rows)
    tl.store(var_ptr + r, row_m2 / (row_count - 1), r < rows)
