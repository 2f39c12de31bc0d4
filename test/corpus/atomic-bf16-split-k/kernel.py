"""Split-K GEMM whose partial tiles are added into a bf16 result."""

import triton
import triton.language as tl


@triton.autotune(
    configs=[triton.Config({"BM": 32, "BN": 64, "BK": 32, "SPLIT_K": s}) for s in (2, 4)],
    key=["M", "N", "K"],
    reset_to_zero=["c_ptr"],
)
@triton.jit
def split_k_gemm(
    a_ptr, b_ptr, c_ptr, M, N, K, ldc, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, SPLIT_K: tl.constexpr
):
    m = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    n = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    acc = tl.zeros((BM, BN), tl.float32)
    for k0 in range(tl.program_id(2) * BK, K, BK * SPLIT_K):
        k = k0 + tl.arange(0, BK)
        a = tl.load(a_ptr + m * K + k[None, :], (m < M) & (k[None, :] < K), other=0.0)
        b = tl.load(b_ptr + k[:, None] * N + n, (k[:, None] < K) & (n < N), other=0.0)
        acc = tl.dot(a, b, acc)
    if SPLIT_K == 1:
        tl.store(c_ptr + m * ldc + n, acc.to(tl.bfloat16), (m < M) & (n < N))
    else:
        tl.atomic_add(c_ptr + m * ldc + n, acc.to(tl.bfloat16), (m < M) & (n < N), sem="relaxed")
