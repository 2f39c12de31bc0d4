import triton
import triton.language as tl


@triton.jit
def route(
    logits_ptr,
    weights_ptr,
    ids_ptr,
    num_tokens,
    stride_logits,
    NUM_EXPERTS: tl.constexpr,
    TOP_K: tl.constexpr,
    BLOCK_M: tl.constexpr,
):
    # The best experts of each token, and the softmax of their logits.
    tokens = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    experts = tl.arange(0, NUM_EXPERTS)
    slots = tl.arange(0, TOP_K)
    valid = tokens[:, None] < num_tokens
    logits = tl.load(logits_ptr + tokens[:, None] * stride_logits + experts[None, :], mask=valid, other=0.0)
    top_logits = tl.zeros((BLOCK_M, TOP_K), dtype=tl.float32)
    top_ids = tl.zeros((BLOCK_M, TOP_K), dtype=tl.int32)
    for k in tl.static_range(TOP_K):
        best = tl.max(logits, axis=1)
        expert = tl.argmax(logits, axis=1)
        top_logits = tl.where(slots[None, :] == k, best[:, None], top_logits)
        top_ids = tl.where(slots[None, :] == k, expert[:, None], top_ids)
        logits = tl.where(experts[None, :] == expert[:, None], float("-inf"), logits)
    weights = tl.exp(top_logits - tl.max(top_logits, axis=1, keep_dims=True))
    weights /= tl.sum(weights, axis=1, keep_dims=True)
    out = tokens[:, None] * TOP_K + slots[None, :]
    tl.store(weights_ptr + out, weights, mask=valid)
    tl.store(ids_ptr + out, top_ids, mask=valid)
