import triton
import triton.language as tl


@triton.jit
def k(x, o, a, b):
    i = tl.arange(0, 64)
    acc = tl.zeros((64,), tl.int32)
    for t in tl.range(a, b, 1073741824, num_stages=5):
        acc += tl.load(x + i + (t & 15))
    tl.store(o + i, acc)
