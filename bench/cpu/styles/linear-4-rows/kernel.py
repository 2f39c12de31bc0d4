import triton
import triton.language as tl


@triton.jit
def linear_relu(
    x_ptr,
    w_ptr,
    bias_ptr,
    y_ptr,
    M,
    N,
    K,
    stride_xm,
    stride_wk,
    stride_ym,
    BLOCK_M: tl.constexpr,
    BLOCK_N: tl.constexpr,
    BLOCK_K: tl.constexpr,
):
    m0 = tl.program_id(0) * BLOCK_M
    n0 = tl.program_id(1) * BLOCK_N
    x_block = tl.make_block_ptr(x_ptr, (M, K), (stride_xm, 1), (m0, 0), (BLOCK_M, BLOCK_K), (1, 0))
    w_block = tl.make_block_ptr(w_ptr, (K, N), (stride_wk, 1), (0, n0), (BLOCK_K, BLOCK_N), (1, 0))
    acc = tl.zeros((BLOCK_M, BLOCK_N), dtype=tl.float32)
    for _ in range(tl.cdiv(K, BLOCK_K)):
        x = tl.load(x_block, boundary_check=(0, 1), padding_option="zero")
        w = tl.load(w_block, boundary_check=(0, 1), padding_option="zero")
        acc += tl.dot(x, w)
        x_block = tl.advance(x_block, (0, BLOCK_K))
        w_block = tl.advance(w_block, (BLOCK_K, 0))
    cols = n0 + tl.arange(0, BLOCK_N)
    acc += tl.load(bias_ptr + cols, mask=cols < N, other=0.0).to(tl.float32)[None, :]
    y_block = tl.make_block_ptr(y_ptr, (M, N), (stride_ym, 1), (m0, n0), (BLOCK_M, BLOCK_N), (1, 0))
    tl.store(y_block, tl.maximum(acc, 0.0).to(tl.float16), boundary_check=(0, 1))
