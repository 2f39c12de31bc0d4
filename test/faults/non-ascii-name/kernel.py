import triton
import triton.language as tl


@triton.jit
def größe(o):
    tl.store(o, 1)
