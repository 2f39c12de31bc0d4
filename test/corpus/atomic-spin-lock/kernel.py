"""Column sums: programs add into shared partial rows under a spin lock, and the first to arrive overwrites."""

import triton
import triton.language as tl


@triton.jit
def locked_sum(x_ptr, partial_ptr, lock_ptr, count_ptr, N, GROUPS: tl.constexpr, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    group = row % GROUPS
    c = tl.arange(0, BLOCK)
    x = tl.load(x_ptr + row * N + c, c < N, other=0.0)
    partial = partial_ptr + group * BLOCK + c
    while tl.atomic_cas(lock_ptr + group, 0, 1) == 1:
        pass
    arrived = tl.load(count_ptr + group, volatile=True)
    if arrived > 0:
        x += tl.load(partial, c < N, other=0.0, cache_modifier=".cg")
    tl.store(partial, x, c < N)
    tl.debug_barrier()
    tl.store(count_ptr + group, arrived + 1)
    tl.debug_barrier()
    tl.atomic_xchg(lock_ptr + group, 0)
