"""Weight gradient dW = dY^T @ X: one operand is transposed in registers, the other is loaded transposed."""

import triton
import triton.language as tl


@triton.jit
def wgrad_kernel(dy_ptr, xt_ptr, dw_ptr, T, N, K, ldw, BN: tl.constexpr, BK: tl.constexpr, BT: tl.constexpr):
    n = tl.program_id(0) * BN + tl.arange(0, BN)
    k = tl.program_id(1) * BK + tl.arange(0, BK)
    acc = tl.zeros((BN, BK), tl.float32)
    for t0 in range(0, T, BT):
        t = t0 + tl.arange(0, BT)
        dy = tl.load(dy_ptr + t[:, None] * N + n[None, :], (t[:, None] < T) & (n[None, :] < N), other=0.0)
        xt = tl.load(xt_ptr + k[:, None] * T + t[None, :], (k[:, None] < K) & (t[None, :] < T), other=0.0)
        acc += tl.dot(tl.trans(dy), xt.T)
    tl.store(dw_ptr + n[:, None] * ldw + k[None, :], acc.to(tl.bfloat16), (n[:, None] < N) & (k[None, :] < K))
