"""W4A16 GEMM: eight 4-bit weights per int32 along K, with a scale and a packed zero point per group."""

import triton
import triton.language as tl


@triton.jit
def w4a16_gemm(
    x_ptr, qw_ptr, scale_ptr, zero_ptr, y_ptr, M, N, K, group_size, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr
):
    m = tl.program_id(0) * BM + tl.arange(0, BM)
    n = tl.program_id(1) * BN + tl.arange(0, BN)
    acc = tl.zeros((BM, BN), tl.float32)
    for k0 in range(0, K, BK):
        k = k0 + tl.arange(0, BK)
        group = k0 // group_size
        x = tl.load(x_ptr + m[:, None] * K + k[None, :], m[:, None] < M, other=0.0)
        words = tl.load(qw_ptr + (k[:, None] // 8) * N + n[None, :], n[None, :] < N, other=0)
        zero = (tl.load(zero_ptr + group * (N // 8) + n // 8, n < N, other=0) >> (n % 8 * 4)) & 0xF
        scale = tl.load(scale_ptr + group * N + n, n < N, other=0.0)
        nibble = (words >> (k[:, None] % 8 * 4)) & 0xF
        acc = tl.dot(x, (nibble - zero[None, :]).to(tl.float16) * scale[None, :], acc)
    tl.store(y_ptr + m[:, None] * N + n[None, :], acc.to(tl.float16), (m[:, None] < M) & (n[None, :] < N))
