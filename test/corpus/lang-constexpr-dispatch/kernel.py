"""An epilogue chosen at compile time by strings, dtypes, None and module-level constants."""

from typing import Optional

import torch
import triton
import triton.language as tl

LEAK = tl.constexpr(0.125)
TAPS = tl.constexpr(3)


@triton.jit
def activate(x, KIND: tl.constexpr):
    if KIND == "relu":
        x = tl.maximum(x, 0.0)
    elif KIND == "leaky_relu":
        x = tl.where(x >= 0, x, LEAK * x)
    elif KIND != "none":
        tl.static_assert(False, "unknown activation")
    return x


@triton.heuristics({"HAS_SCALE": lambda args: args["scale_ptr"] is not None})
@triton.jit
def epilogue_kernel(
    x_ptr,
    bias_ptr,
    scale_ptr,
    out_ptr,
    n,
    ACTIVATION: tl.constexpr,
    ACC_TYPE: tl.constexpr,
    HAS_SCALE: tl.constexpr,
    BLOCK: tl.constexpr,
):
    tl.static_assert(BLOCK % 32 == 0 and TAPS > 0)
    HALF: tl.constexpr = BLOCK // 2
    for part in tl.static_range(2):
        offs = tl.program_id(0) * BLOCK + part * HALF + tl.arange(0, HALF)
        acc = tl.zeros([HALF], dtype=ACC_TYPE)
        for tap in tl.static_range(TAPS - 1, -1, -1):
            x = tl.load(x_ptr + offs + tap, mask=offs + tap < n, other=0).to(ACC_TYPE)
            acc += -x if tap == 1 else x * (tap + 1)
        if bias_ptr is not None:
            acc += tl.load(bias_ptr + offs, mask=offs < n)
        if HAS_SCALE:
            acc *= tl.load(scale_ptr)
        acc = activate(acc, ACTIVATION)
        if out_ptr.dtype.element_ty == tl.float16:
            acc = tl.minimum(acc, 6.0)
        tl.store(out_ptr + offs, acc.to(out_ptr.dtype.element_ty), mask=offs < n)


def epilogue(x, bias: Optional[torch.Tensor] = None, scale: Optional[torch.Tensor] = None, *, activation="none"):
    out = torch.empty_like(x, dtype=torch.float16)
    epilogue_kernel[(triton.cdiv(len(x), 256),)](x, bias, scale, out, len(x), activation, tl.float32, BLOCK=256)
    return out
