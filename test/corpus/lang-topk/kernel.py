"""Expert routing: top-k over keys that pack an order-preserving fp16 image with the expert index."""

import triton
import triton.language as tl


@triton.jit
def route_kernel(
    logits_ptr, weight_ptr, expert_ptr, tokens, experts, K: tl.constexpr, BT: tl.constexpr, BE: tl.constexpr
):
    t = tl.program_id(0) * BT + tl.arange(0, BT)[:, None]
    e = tl.arange(0, BE)[None, :]
    x = tl.load(logits_ptr + t * experts + e, (t < tokens) & (e < experts), other=float("-inf"))
    bits = x.to(tl.uint16, bitcast=True).to(tl.uint32)
    image = bits ^ tl.where(bits >= 0x8000, 0xFFFF, 0x8000).to(tl.uint32)
    best = tl.topk((image << 16) | (BE - 1 - e).to(tl.uint32), K)
    values = tl.topk(x.to(tl.float32), K)
    slot = t * K + tl.arange(0, K)[None, :]
    tl.store(expert_ptr + slot, BE - 1 - (best & 0xFFFF).to(tl.int32), t < tokens)
    tl.store(weight_ptr + slot, tl.softmax(values, dim=1, keep_dims=True), t < tokens)
