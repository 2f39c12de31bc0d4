"""relu(X @ W1) @ W2 without writing the hidden layer: one dot feeds the next."""

import triton
import triton.language as tl


@triton.jit
def mlp_kernel(
    x_ptr, w1_ptr, w2_ptr, y_ptr, M, H, D_IN: tl.constexpr, D_OUT: tl.constexpr, BM: tl.constexpr, BH: tl.constexpr
):
    m = tl.program_id(0) * BM + tl.arange(0, BM)
    di, do = tl.arange(0, D_IN), tl.arange(0, D_OUT)
    x = tl.load(x_ptr + m[:, None] * D_IN + di[None, :], m[:, None] < M, other=0.0)
    y = tl.zeros((BM, D_OUT), tl.float32)
    for h0 in range(0, H, BH):
        h = h0 + tl.arange(0, BH)
        w1 = tl.load(w1_ptr + di[:, None] * H + h[None, :], h[None, :] < H, other=0.0)
        w2 = tl.load(w2_ptr + h[:, None] * D_OUT + do[None, :], h[:, None] < H, other=0.0)
        hidden = tl.maximum(tl.dot(x, w1), 0.0)
        y = tl.dot(hidden.to(x.dtype), w2, y)
    tl.store(y_ptr + m[:, None] * D_OUT + do[None, :], y, m[:, None] < M)
