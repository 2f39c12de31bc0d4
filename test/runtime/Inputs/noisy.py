import triton
import triton.language as tl


@triton.jit
def noisy(out_ptr, index):
    tl.device_print("index", index)
    tl.device_assert(index >= 0, "the index is negative")
    tl.store(out_ptr + index, 1)
