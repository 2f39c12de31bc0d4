import triton
import triton.language as tl

from .tiles import indices, kernel, load_tile, multiply_add, program_indices, store_tile


@kernel
def matmul(
    out_ptr, a_ptr, b_ptr, addend_ptr,
    m, n, k,
    out_stride_batch, out_stride_m, out_stride_n,
    a_stride_batch, a_stride_m, a_stride_k,
    b_stride_batch, b_stride_k, b_stride_n,
    addend_stride_batch, addend_stride_m, addend_stride_n,
    ALPHA: tl.constexpr, BETA: tl.constexpr, SUM_TYPE: tl.constexpr,
    BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr, SUMS_ALONG_K: tl.constexpr,
):  # fmt: skip
    """out = ALPHA * a @ b + BETA * addend. With SUMS_ALONG_K, BLOCK_M is 1, and each column is a sum of its own."""
    rows, columns = program_indices(0, BLOCK_M), program_indices(1, BLOCK_N)
    batch = tl.program_id(2).to(tl.int64)
    a_ptr += batch * a_stride_batch
    b_ptr += batch * b_stride_batch

    sums = tl.zeros((BLOCK_M, BLOCK_N), SUM_TYPE)
    for done in range(0, k, BLOCK_K):
        depths = indices(done, BLOCK_K)
        a = load_tile(a_ptr, rows, m, a_stride_m, depths, k, a_stride_k)
        if SUMS_ALONG_K:
            b = load_tile(b_ptr, columns, n, b_stride_n, depths, k, b_stride_k)
            sums += multiply_rows(a.to(SUM_TYPE), b.to(SUM_TYPE))
        else:
            sums = multiply_add(a, load_tile(b_ptr, depths, k, b_stride_k, columns, n, b_stride_n), sums)

    if ALPHA != 1:
        sums *= ALPHA
    if addend_ptr is not None:
        addend_ptr += batch * addend_stride_batch
        sums += BETA * load_tile(addend_ptr, rows, m, addend_stride_m, columns, n, addend_stride_n).to(SUM_TYPE)
    store_tile(out_ptr + batch * out_stride_batch, sums, rows, m, out_stride_m, columns, n, out_stride_n)


@triton.jit
def multiply_rows(row, rows):
    return tl.sum(row * rows, axis=1)[None, :]
