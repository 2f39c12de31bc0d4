"""silu(gate) * up, where gate and up are the two halves of one row."""

import torch
import triton
import triton.language as tl


@triton.jit
def silu(x):
    return x / (1.0 + tl.exp(-x))


@triton.autotune(
    configs=[triton.Config({"BLOCK": 2**p}, num_warps=w) for p in range(9, 12) for w in (4, 8)], key=["hidden"]
)
@triton.jit
def swiglu_kernel(x_ptr, y_ptr, x_stride, y_stride, hidden, BLOCK: tl.constexpr):
    row = tl.program_id(0).to(tl.int64)
    c = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    gate = tl.load(x_ptr + row * x_stride + c, mask=c < hidden, other=0)
    up = tl.load(x_ptr + row * x_stride + hidden + c, mask=c < hidden, other=0)
    tl.store(y_ptr + row * y_stride + c, silu(gate.to(tl.float32)) * up, mask=c < hidden)


class SwiGLU(torch.nn.Module):
    def forward(self, x):
        *lead, width = x.shape
        x = x.view(-1, width)
        y = x.new_empty(x.shape[0], width // 2)
        swiglu_kernel[lambda meta: (x.shape[0], triton.cdiv(width // 2, meta["BLOCK"]))](
            x, y, x.stride(0), y.stride(0), width // 2
        )
        return y.view(*lead, -1)
