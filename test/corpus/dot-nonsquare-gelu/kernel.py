"""A skinny 16 x 256 tile for decoding, with bias and GELU."""

import triton
import triton.language as tl


@triton.autotune(
    configs=[
        triton.Config(
            {"BM": 16, "BN": 256, "BK": 32, "waves_per_eu": 2, "matrix_instr_nonkdim": 16, "kpack": 2}, num_warps=8
        )
    ],
    key=["N", "K"],
)
@triton.jit
def skinny_linear(x_ptr, w_ptr, bias_ptr, y_ptr, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    m = tl.arange(0, BM)[:, None]
    n = tl.program_id(0) * BN + tl.arange(0, BN)[None, :]
    acc = tl.zeros((BM, BN), tl.float32)
    for k0 in range(0, K, BK):
        k = k0 + tl.arange(0, BK)
        x = tl.load(x_ptr + m * K + k[None, :], (m < M) & (k[None, :] < K), other=0.0)
        w = tl.load(w_ptr + k[:, None] * N + n, (k[:, None] < K) & (n < N), other=0.0)
        acc = tl.dot(x, w, acc)
    acc += tl.load(bias_ptr + n, n < N)
    tl.store(y_ptr + m * N + n, 0.5 * acc * (1 + tl.erf(acc * 0.7071067811865476)), (m < M) & (n < N))
