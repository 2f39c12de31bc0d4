"""Decode attention over a paged KV cache; the query heads of a group are padded to one 16-row tile."""

import triton
import triton.language as tl


@triton.jit
def paged_decode(
    q_ptr,
    k_cache,
    v_cache,
    table_ptr,
    lens_ptr,
    out_ptr,
    scale,
    max_pages,
    KV_HEADS: tl.constexpr,
    GROUP: tl.constexpr,
    D: tl.constexpr,
    PAGE: tl.constexpr,
    BN: tl.constexpr,
):
    seq, kv_head = tl.program_id(0), tl.program_id(1)
    length = tl.load(lens_ptr + seq)
    g, d = tl.arange(0, 16), tl.arange(0, D)
    q_offs = ((seq * KV_HEADS + kv_head) * GROUP + g[:, None]) * D + d[None, :]
    q = tl.load(q_ptr + q_offs, g[:, None] < GROUP, other=0.0)
    top = tl.full([16], float("-inf"), tl.float32)
    denom = tl.zeros([16], tl.float32)
    acc = tl.zeros([16, D], tl.float32)
    for start in range(0, length, BN):
        pos = start + tl.arange(0, BN)
        live = pos < length
        page = tl.load(table_ptr + seq * max_pages + pos // PAGE, live, other=0).to(tl.int64)
        token = ((page * PAGE + pos % PAGE) * KV_HEADS + kv_head) * D
        k = tl.load(k_cache + token[None, :] + d[:, None], live[None, :], other=0.0)
        s = tl.where(live[None, :], tl.dot(q, k) * scale, float("-inf"))
        new_top = tl.maximum(top, tl.max(s, 1))
        p = tl.exp(s - new_top[:, None])
        shrink = tl.exp(top - new_top)
        v = tl.load(v_cache + token[:, None] + d[None, :], live[:, None], other=0.0)
        acc = acc * shrink[:, None] + tl.dot(p.to(v.dtype), v)
        denom = denom * shrink + tl.sum(p, 1)
        top = new_top
    tl.store(out_ptr + q_offs, acc / denom[:, None], g[:, None] < GROUP)
