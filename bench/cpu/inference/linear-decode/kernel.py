import triton
import triton.language as tl


@triton.jit
def linear_decode(a_ptr, b_ptr, c_ptr, m, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rm = tl.program_id(0) * BM + tl.arange(0, BM)
    rn = tl.program_id(1) * BN + tl.arange(0, BN)
    acc = tl.zeros((BM, BN), tl.float32)
    for k0 in range(0, k, BK):
        rk = k0 + tl.arange(0, BK)
        a = tl.load(a_ptr + rm[:, None] * k + rk[None, :], mask=(rm[:, None] < m) & (rk[None, :] < k), other=0.0)
        b = tl.load(b_ptr + rn[:, None] * k + rk[None, :], mask=(rn[:, None] < n) & (rk[None, :] < k), other=0.0)
        acc = tl.dot(a, tl.trans(b), acc)
    tl.store(
        c_ptr + rm[:, None] * n + rn[None, :],
        acc.to(c_ptr.dtype.element_ty),
        mask=(rm[:, None] < m) & (rn[None, :] < n),
    )
