import triton
import triton.language as tl


@triton.jit
def scaled_gemv(
    x_ptr,
    w_ptr,
    scale_x_ptr,
    scale_w_ptr,
    out_ptr,
    N,
    K,
    stride_wn,
    BLOCK_SIZE_N: tl.constexpr,
    BLOCK_SIZE_K: tl.constexpr,
):
    # int8 activations with one scale, and int8 weights with a scale for each output channel.
    offs_n = tl.program_id(axis=0) * BLOCK_SIZE_N + tl.arange(0, BLOCK_SIZE_N).to(tl.int64)
    offs_k = tl.arange(0, BLOCK_SIZE_K).to(tl.int64)
    mask_n = offs_n < N
    x_ptrs = x_ptr + offs_k
    w_ptrs = w_ptr + offs_n[:, None] * stride_wn + offs_k[None, :]

    accumulator = tl.zeros((BLOCK_SIZE_N,), dtype=tl.int32)
    for _ in range(0, tl.cdiv(K, BLOCK_SIZE_K)):
        mask_k = offs_k < K
        x = tl.load(x_ptrs, mask=mask_k, other=0)
        w = tl.load(w_ptrs, mask=mask_n[:, None] & mask_k[None, :], other=0)
        accumulator += tl.sum(w.to(tl.int32) * x.to(tl.int32)[None, :], axis=1)
        offs_k += BLOCK_SIZE_K
        x_ptrs += BLOCK_SIZE_K
        w_ptrs += BLOCK_SIZE_K

    scale = tl.load(scale_x_ptr) * tl.load(scale_w_ptr + offs_n, mask=mask_n)
    tl.store(out_ptr + offs_n, accumulator.to(tl.float32) * scale, mask=mask_n)
