import triton.language as tl

from .tiles import indices, kernel, load_tile, multiply_add, store_tile


@kernel
def matmul(
    out_ptr, a_ptr, b_ptr, addend_ptr,
    m, n, k, step_m, step_n,
    out_stride_batch, out_stride_m, out_stride_n,
    a_stride_batch, a_stride_m, a_stride_k,
    b_stride_batch, b_stride_k, b_stride_n,
    addend_stride_batch, addend_stride_m, addend_stride_n,
    ALPHA: tl.constexpr, BETA: tl.constexpr, SUM_TYPE: tl.constexpr,
    BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr, IS_TRANSPOSED: tl.constexpr,
):  # fmt: skip
    """out = ALPHA * a @ b + BETA * addend

    A program computes `step_m` x `step_n` results, which may be fewer than its block holds. With IS_TRANSPOSED, the
    sizes and strides are those of the same equation's transpose, where b comes before a.
    """
    if IS_TRANSPOSED:
        a_ptr, b_ptr = b_ptr, a_ptr
    top, left = tl.program_id(0).to(tl.int64) * step_m, tl.program_id(1).to(tl.int64) * step_n
    bottom, right = tl.minimum(top + step_m, m), tl.minimum(left + step_n, n)
    rows, columns = indices(top, BLOCK_M), indices(left, BLOCK_N)
    batch = tl.program_id(2).to(tl.int64)
    a_ptr += batch * a_stride_batch
    b_ptr += batch * b_stride_batch

    sums = tl.zeros((BLOCK_M, BLOCK_N), SUM_TYPE)
    for done in range(0, k, BLOCK_K):
        depths = indices(done, BLOCK_K)
        a = load_tile(a_ptr, rows, bottom, a_stride_m, depths, k, a_stride_k)
        b = load_tile(b_ptr, depths, k, b_stride_k, columns, right, b_stride_n)
        sums = multiply_add(a, b, sums)

    if ALPHA != 1:
        sums *= ALPHA
    if addend_ptr is not None:
        addend_ptr += batch * addend_stride_batch
        addend = load_tile(addend_ptr, rows, bottom, addend_stride_m, columns, right, addend_stride_n)
        sums += BETA * addend.to(SUM_TYPE)
    store_tile(out_ptr + batch * out_stride_batch, sums, rows, bottom, out_stride_m, columns, right, out_stride_n)
