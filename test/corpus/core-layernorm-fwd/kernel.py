"""Layer normalization, looping over a row that is longer than the block."""

import torch
import triton
import triton.language as tl


@triton.jit
def layernorm_fwd(X, Y, W, B, Mean, Rstd, stride, N, eps, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    X += row * stride
    Y += row * stride
    lane = tl.arange(0, BLOCK)
    total = tl.zeros([BLOCK], dtype=tl.float32)
    for start in range(0, N, BLOCK):
        total += tl.load(X + start + lane, mask=start + lane < N, other=0.0).to(tl.float32)
    mean = tl.sum(total) / N
    squares = tl.zeros([BLOCK], dtype=tl.float32)
    for start in range(0, N, BLOCK):
        inside = start + lane < N
        d = tl.where(inside, tl.load(X + start + lane, mask=inside).to(tl.float32) - mean, 0.0)
        squares += d * d
    rstd = 1 / tl.sqrt(tl.sum(squares) / N + eps)
    tl.store(Mean + row, mean)
    tl.store(Rstd + row, rstd)
    for start in range(0, N, BLOCK):
        cols = start + lane
        inside = cols < N
        x = tl.load(X + cols, mask=inside, other=0.0).to(tl.float32)
        tl.store(
            Y + cols, (x - mean) * rstd * tl.load(W + cols, mask=inside) + tl.load(B + cols, mask=inside), mask=inside
        )


class LayerNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, weight, bias, eps=1e-5):
        flat = x.reshape(-1, x.shape[-1])
        y = torch.empty_like(flat)
        mean, rstd = (torch.empty(len(flat), device=x.device) for _ in range(2))
        layernorm_fwd[(len(flat),)](flat, y, weight, bias, mean, rstd, flat.stride(0), flat.shape[1], eps, BLOCK=256)
        ctx.save_for_backward(flat, weight, mean, rstd)
        return y.view_as(x)
