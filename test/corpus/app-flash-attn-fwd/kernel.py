"""Causal flash attention forward with grouped-query heads; also writes the log-sum-exp."""

import math
from typing import Optional

import torch
import triton
import triton.language as tl

LOG2_E = tl.constexpr(1.4426950408889634)


@triton.jit
def attend(
    acc,
    denom,
    top,
    q,
    k_base,
    v_base,
    rows,
    lo,
    hi,
    seq,
    scale,
    D: tl.constexpr,
    BN: tl.constexpr,
    MASKED: tl.constexpr,
):
    d = tl.arange(0, D)
    for start in range(lo, hi, BN):
        start = tl.multiple_of(start, BN)
        cols = start + tl.arange(0, BN)
        if MASKED:
            k = tl.load(k_base + cols[None, :] * D + d[:, None], cols[None, :] < seq, other=0.0)
            v = tl.load(v_base + cols[:, None] * D + d[None, :], cols[:, None] < seq, other=0.0)
        else:
            k = tl.load(k_base + cols[None, :] * D + d[:, None])
            v = tl.load(v_base + cols[:, None] * D + d[None, :])
        s = tl.dot(q, k) * scale
        if MASKED:
            s = tl.where(rows[:, None] >= cols[None, :], s, float("-inf"))
        new_top = tl.maximum(top, tl.max(s, 1))
        p = tl.math.exp2(s - new_top[:, None])
        shrink = tl.math.exp2(top - new_top)
        denom = denom * shrink + tl.sum(p, 1)
        acc = tl.dot(p.to(v.dtype), v, acc * shrink[:, None])
        top = new_top
    return acc, denom, top


@triton.jit
def flash_fwd(
    Q, K, V, Out, Lse, sm_scale, seq, GROUP: tl.constexpr, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr
):
    tl.static_assert(BM % BN == 0)
    first = tl.program_id(0) * BM
    head = tl.program_id(1)
    rows = first + tl.arange(0, BM)
    offs = (head.to(tl.int64) * seq + rows[:, None]) * D + tl.arange(0, D)[None, :]
    kv = (head // GROUP).to(tl.int64) * seq * D
    q = tl.load(Q + offs, rows[:, None] < seq, other=0.0)
    acc = tl.zeros([BM, D], tl.float32)
    denom = tl.zeros([BM], tl.float32)
    top = tl.zeros([BM], tl.float32) - float("inf")
    scale = sm_scale * LOG2_E
    acc, denom, top = attend(acc, denom, top, q, K + kv, V + kv, rows, 0, first, seq, scale, D, BN, False)
    acc, denom, top = attend(
        acc, denom, top, q, K + kv, V + kv, rows, first, min(first + BM, seq), seq, scale, D, BN, True
    )
    tl.store(Out + offs, (acc / denom[:, None]).to(Out.type.element_ty), rows[:, None] < seq)
    tl.store(Lse + head * seq + rows, (top + tl.math.log2(denom)) / LOG2_E, rows < seq)


def attention(q, k, v, sm_scale: Optional[float] = None):
    heads, seq, d = q.shape
    if d not in {16, 32, 64, 128}:
        raise ValueError(f"unsupported head size {d}")
    out, lse = torch.empty_like(q), q.new_empty(heads, seq, dtype=torch.float32)
    flash_fwd[(triton.cdiv(seq, 64), heads)](
        q, k, v, out, lse, sm_scale or 1 / math.sqrt(d), seq, GROUP=heads // k.shape[0], D=d, BM=64, BN=32
    )
    return out, lse
