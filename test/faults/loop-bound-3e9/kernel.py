import triton
import triton.language as tl


@triton.jit
def k(o):
    trips = tl.zeros((1,), tl.int32)
    for _ in range(0, 3000000000, 100000000):
        trips += 1
    tl.store(o + tl.arange(0, 1), trips)
