"""Dynamic per-token quantization to e4m3. No input lies near a rounding boundary."""

import torch
import triton
import triton.language as tl

FP8_MAX = tl.constexpr(448.0)


@triton.jit
def quantize_rows(x_ptr, q_ptr, scale_ptr, N, ldq, eps, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    c = tl.arange(0, BLOCK)
    x = tl.load(x_ptr + row * N + c, c < N, other=0.0).to(tl.float32)
    scale = tl.maximum(tl.max(tl.abs(x)), eps) / FP8_MAX
    tl.store(q_ptr + row * ldq + c, tl.clamp(x / scale, -FP8_MAX, FP8_MAX).to(q_ptr.dtype.element_ty), c < N)
    tl.store(scale_ptr + row, scale)


def per_token_quant(x, dtype=torch.float8_e4m3fn):
    q, scale = torch.empty_like(x, dtype=dtype), torch.empty(x.shape[0], device=x.device)
    quantize_rows[(x.shape[0],)](x, q, scale, x.shape[1], q.stride(0), 1e-10, triton.next_power_of_2(x.shape[1]))
    return q, scale
