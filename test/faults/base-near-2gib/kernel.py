import triton
import triton.language as tl


@triton.jit
def k(x, o, far):
    i = tl.arange(0, 64)
    end = x + far
    tl.store(o + i, tl.load(end + (i - far)))
