"""Integer adds. Old values hand out unique tickets, and are checked directly where no two lanes collide."""

import triton
import triton.language as tl


@triton.jit
def ticket_kernel(
    bin_ptr, weight_ptr, count_ptr, total_ptr, seen_ptr, own_ptr, old_ptr, n, CAP: tl.constexpr, BLOCK: tl.constexpr
):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    m = i < n
    b = tl.load(bin_ptr + i, m, other=0)
    weight = tl.load(weight_ptr + i, m, other=1)
    ticket = tl.atomic_add(count_ptr + b, 1, mask=m)
    tl.store(seen_ptr + b * CAP + ticket, ticket + b, m)
    tl.atomic_add(total_ptr + b, weight, mask=m, sem="relaxed", scope="gpu")
    tl.store(old_ptr + i, tl.atomic_add(own_ptr + i, weight, mask=m), m)
