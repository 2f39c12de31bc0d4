import triton
import triton.language as tl


@triton.jit
def k(x, o, M: tl.constexpr, N: tl.constexpr):
    j = tl.arange(0, N)
    tl.store(o + j, tl.sum(tl.load(x + tl.arange(0, M)[:, None] * N + j[None, :]), 0))
