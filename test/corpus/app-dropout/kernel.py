"""Seeded dropout with a residual add; the keep mask is saved for the backward pass."""

from typing import Optional

import torch
import triton
import triton.language as tl


@triton.jit
def dropout_add(x_ptr, residual_ptr, y_ptr, keep_ptr, n, p, seed, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    live = i < n
    keep = tl.rand(seed, i) > p
    y = tl.where(keep, tl.load(x_ptr + i, live) / (1 - p), 0.0) + tl.load(residual_ptr + i, live)
    tl.store(y_ptr + i, y, live)
    tl.store(keep_ptr + i, keep, live)


def dropout(x, residual, p: float = 0.1, seed: Optional[int] = None):
    seed = int(torch.randint(2**31 - 1, ())) if seed is None else seed
    y, keep = torch.empty_like(x), torch.empty_like(x, dtype=torch.bool)
    dropout_add[(triton.cdiv(x.numel(), 1024),)](x, residual, y, keep, x.numel(), p, seed, BLOCK=1024)
    return y, keep
