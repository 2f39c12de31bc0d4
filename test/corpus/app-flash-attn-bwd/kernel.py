"""Causal flash attention backward: one key block per program, dQ accumulated with atomics."""

import triton
import triton.language as tl


@triton.jit
def flash_bwd(Q, K, V, DO, Lse, Delta, DQ, DK, DV, sm_scale, seq, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    base = tl.program_id(1) * seq
    first = tl.program_id(0) * BN
    cols = first + tl.arange(0, BN)
    d = tl.arange(0, D)
    kv_offs = (base + cols[:, None]) * D + d[None, :]
    k = tl.load(K + kv_offs, cols[:, None] < seq, other=0.0)
    v = tl.load(V + kv_offs, cols[:, None] < seq, other=0.0)
    dk = tl.zeros([BN, D], tl.float32)
    dv = tl.zeros([BN, D], tl.float32)
    for start in range(first // BM * BM, seq, BM):
        rows = start + tl.arange(0, BM)
        live = rows < seq
        q_offs = (base + rows[:, None]) * D + d[None, :]
        q = tl.load(Q + q_offs, live[:, None], other=0.0)
        do = tl.load(DO + q_offs, live[:, None], other=0.0)
        lse = tl.load(Lse + base + rows, live, other=0.0)
        delta = tl.load(Delta + base + rows, live, other=0.0)
        p_t = tl.exp(tl.dot(k, tl.trans(q)) * sm_scale - lse[None, :])
        p_t = tl.where((rows[None, :] >= cols[:, None]) & live[None, :], p_t, 0.0)
        dv += tl.dot(p_t.to(tl.float16), do)
        ds_t = (p_t * (tl.dot(v, tl.trans(do)) - delta[None, :]) * sm_scale).to(tl.float16)
        dk += tl.dot(ds_t, q)
        tl.atomic_add(DQ + q_offs, tl.dot(tl.trans(ds_t), k), live[:, None], sem="relaxed")
    tl.store(DK + kv_offs, dk, cols[:, None] < seq)
    tl.store(DV + kv_offs, dv, cols[:, None] < seq)
