"""softmax(A @ B) by rows; a whole output row fits in one tile."""

import torch
import triton
import triton.language as tl


@triton.jit
def fused_matmul_softmax(
    a_ptr, b_ptr, out_ptr, M, N, K, lda, ldb, ldo, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr
):
    rows = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    cols = tl.arange(0, BLOCK_N)
    logits = tl.zeros((BLOCK_M, BLOCK_N), dtype=tl.float32)
    for k0 in range(0, K, BLOCK_K):
        ks = k0 + tl.arange(0, BLOCK_K)
        a = tl.load(a_ptr + rows[:, None] * lda + ks[None, :], mask=(rows[:, None] < M) & (ks[None, :] < K), other=0.0)
        b = tl.load(b_ptr + ks[:, None] * ldb + cols[None, :], mask=(ks[:, None] < K) & (cols[None, :] < N), other=0.0)
        logits += tl.dot(a, b, input_precision="ieee")
    logits = tl.where(cols[None, :] < N, logits, float("-inf"))
    row_max = tl.max(logits, axis=1)
    numerator = tl.exp(logits - row_max[:, None])
    denominator = tl.sum(numerator, axis=1)
    tl.store(
        out_ptr + rows[:, None] * ldo + cols[None, :],
        numerator / denominator[:, None],
        mask=(rows[:, None] < M) & (cols[None, :] < N),
    )


def matmul_softmax(a, b):
    M, K = a.shape
    N = b.shape[1]
    out = a.new_empty(M, N, dtype=torch.float32)
    fused_matmul_softmax[(triton.cdiv(M, 32),)](
        a,
        b,
        out,
        M,
        N,
        K,
        a.stride(0),
        b.stride(0),
        out.stride(0),
        BLOCK_M=32,
        BLOCK_N=triton.next_power_of_2(N),
        BLOCK_K=32,
    )
    return out
