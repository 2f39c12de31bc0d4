"""Exchange and compare-and-swap on tensors, with the old values they return."""

import triton
import triton.language as tl


@triton.jit
def swap_kernel(slot_ptr, state_ptr, new_ptr, old_slot_ptr, old_state_ptr, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    m = i < n
    previous = tl.atomic_xchg(slot_ptr + i, tl.load(new_ptr + i, m), mask=m)
    tl.store(old_slot_ptr + i, previous, m)
    tl.store(old_state_ptr + i, tl.atomic_cas(state_ptr + i, i % 3, i + 100))
