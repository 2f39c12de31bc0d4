"""LayerNorm backward on a tile of rows; weight and bias gradients are added atomically."""

import triton
import triton.language as tl


@triton.jit
def layernorm_bwd(DY, X, W, Mean, Rstd, DX, DW, DB, M, N, BM: tl.constexpr, BN: tl.constexpr):
    r = tl.program_id(0) * BM + tl.arange(0, BM)
    c = tl.arange(0, BN)
    m = (r[:, None] < M) & (c[None, :] < N)
    offs = r[:, None] * N + c[None, :]
    dy = tl.load(DY + offs, m, other=0).to(tl.float32)
    x = tl.load(X + offs, m, other=0).to(tl.float32)
    rstd = tl.load(Rstd + r, r < M, other=0)[:, None]
    normed = tl.where(m, (x - tl.load(Mean + r, r < M, other=0)[:, None]) * rstd, 0.0)
    g = dy * tl.load(W + c, c < N, other=0)[None, :]
    along = tl.sum(g * normed, 1) / N
    shift = tl.sum(g, 1) / N
    tl.store(DX + offs, (g - normed * along[:, None] - shift[:, None]) * rstd, m)
    tl.atomic_add(DW + c, tl.sum(dy * normed, 0), c < N)
    tl.atomic_add(DB + c, tl.sum(dy, 0), c < N)
