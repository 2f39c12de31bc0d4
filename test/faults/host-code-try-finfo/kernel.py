import torch
import triton
import triton.language as tl

try:
    SCALE = int(torch.finfo(torch.float8_e4m3fn).max)
except Exception:
    SCALE = 240
C = tl.constexpr(SCALE)


@triton.jit
def k(o):
    tl.store(o, C)
