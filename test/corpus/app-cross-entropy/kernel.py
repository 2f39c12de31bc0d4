"""Cross entropy with an online softmax and label smoothing; the gradient overwrites the logits."""

import triton
import triton.language as tl


@triton.jit
def cross_entropy(
    logits_ptr,
    label_ptr,
    loss_ptr,
    stride,
    vocab,
    ignore_index,
    grad_scale,
    SMOOTHING: tl.constexpr,
    BLOCK: tl.constexpr,
):
    row = tl.program_id(0).to(tl.int64)
    logits_ptr += row * stride
    label = tl.load(label_ptr + row)
    if label == ignore_index:
        for start in range(0, vocab, BLOCK):
            c = start + tl.arange(0, BLOCK)
            tl.store(logits_ptr + c, 0.0, mask=c < vocab)
        tl.store(loss_ptr + row, 0.0)
        return
    picked = tl.load(logits_ptr + label)
    top = float("-inf")
    denom = 0.0
    total = 0.0
    for start in range(0, vocab, BLOCK):
        c = start + tl.arange(0, BLOCK)
        x = tl.load(logits_ptr + c, mask=c < vocab, other=float("-inf"))
        if SMOOTHING > 0:
            total += tl.sum(tl.where(c < vocab, x, 0.0))
        new_top = tl.maximum(top, tl.max(x))
        denom = denom * tl.exp(top - new_top) + tl.sum(tl.exp(x - new_top))
        top = new_top
    lse = top + tl.log(denom)
    tl.store(loss_ptr + row, lse - (1 - SMOOTHING) * picked - SMOOTHING * total / vocab)
    tl.debug_barrier()
    for start in range(0, vocab, BLOCK):
        c = start + tl.arange(0, BLOCK)
        p = tl.exp(tl.load(logits_ptr + c, mask=c < vocab) - lse) - SMOOTHING / vocab
        tl.store(logits_ptr + c, tl.where(c == label, p - (1 - SMOOTHING), p) * grad_scale, mask=c < vocab)
