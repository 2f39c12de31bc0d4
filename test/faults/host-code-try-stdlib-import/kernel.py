import triton
import triton.language as tl

try:
    import json  # noqa: F401

    SCALE = 7
except ImportError:
    SCALE = 1
C = tl.constexpr(SCALE)


@triton.jit
def k(o):
    tl.store(o, C)
