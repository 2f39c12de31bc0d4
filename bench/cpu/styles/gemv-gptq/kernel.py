import triton
import triton.language as tl


@triton.jit
def gemv_gptq(
    x_ptr,
    qweight_ptr,
    scales_ptr,
    qzeros_ptr,
    y_ptr,
    N,
    K,
    stride_qk,
    stride_sg,
    stride_zg,
    GROUP_SIZE: tl.constexpr,
    BLOCK_N: tl.constexpr,
    BLOCK_K: tl.constexpr,
):
    # A word of qweight holds eight rows of a column; a word of qzeros holds eight columns of a group.
    offs_n = tl.program_id(0) * BLOCK_N + tl.arange(0, BLOCK_N)
    offs_k = tl.arange(0, BLOCK_K)
    mask_n = offs_n < N
    x_ptrs = x_ptr + offs_k
    q_ptrs = qweight_ptr + (offs_k[:, None] // 8) * stride_qk + offs_n[None, :]
    shifts = (offs_k % 8) * 4
    zero_shifts = (offs_n % 8) * 4
    acc = tl.zeros((BLOCK_N,), dtype=tl.float32)
    for k in range(0, K, BLOCK_K):
        group = k // GROUP_SIZE
        scales = tl.load(scales_ptr + group * stride_sg + offs_n, mask=mask_n, other=0.0)
        zeros = tl.load(qzeros_ptr + group * stride_zg + offs_n // 8, mask=mask_n, other=0)
        zeros = ((zeros >> zero_shifts) & 0xF) + 1
        q = (tl.load(q_ptrs, mask=mask_n[None, :], other=0) >> shifts[:, None]) & 0xF
        x = tl.load(x_ptrs).to(tl.float32)
        acc += tl.sum(x[:, None] * (q - zeros[None, :]).to(tl.float32), axis=0) * scales.to(tl.float32)
        x_ptrs += BLOCK_K
        q_ptrs += (BLOCK_K // 8) * stride_qk
    tl.store(y_ptr + offs_n, acc.to(tl.float16), mask=mask_n)
