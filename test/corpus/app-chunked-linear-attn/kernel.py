"""Gated linear attention by chunks: a state matrix is carried through the loop and is a dot operand."""

import triton
import triton.language as tl


@triton.heuristics({"HAS_INITIAL": lambda args: args["h0"] is not None})
@triton.jit(do_not_specialize=["T"])
def chunk_linear_attn(
    q,
    k,
    v,
    g,
    h0,
    o,
    ht,
    scale,
    T,
    DK: tl.constexpr,
    DV: tl.constexpr,
    BT: tl.constexpr,
    BV: tl.constexpr,
    HAS_INITIAL: tl.constexpr,
):
    i_v, head = tl.program_id(0), tl.program_id(1)
    t = tl.arange(0, BT)
    state = tl.zeros([DK, BV], dtype=tl.float32)
    if HAS_INITIAL:
        state += tl.load(tl.make_block_ptr(h0 + head * DK * DV, (DK, DV), (DV, 1), (0, i_v * BV), (DK, BV), (1, 0)))
    for chunk in range(tl.cdiv(T, BT)):
        t0 = chunk * BT
        p_q = tl.make_block_ptr(q + head * T * DK, (T, DK), (DK, 1), (t0, 0), (BT, DK), (1, 0))
        p_k = tl.make_block_ptr(k + head * T * DK, (DK, T), (1, DK), (0, t0), (DK, BT), (0, 1))
        p_v = tl.make_block_ptr(v + head * T * DV, (T, DV), (DV, 1), (t0, i_v * BV), (BT, BV), (1, 0))
        p_o = tl.make_block_ptr(o + head * T * DV, (T, DV), (DV, 1), (t0, i_v * BV), (BT, BV), (1, 0))
        b_q = tl.load(p_q, boundary_check=(0,), padding_option="zero") * scale
        b_k = tl.load(p_k, boundary_check=(1,), padding_option="zero")
        b_v = tl.load(p_v, boundary_check=(0,), padding_option="zero")
        gate = tl.load(g + head * T + t0 + t, t0 + t < T, other=0.0)
        decay, whole = tl.cumsum(gate, 0), tl.sum(gate, 0)
        scores = tl.dot(b_q, b_k, allow_tf32=False) * tl.exp(decay[:, None] - decay[None, :])
        out = tl.dot(tl.where(t[:, None] >= t[None, :], scores, 0.0), b_v, allow_tf32=False)
        out += tl.dot(b_q, state, allow_tf32=False) * tl.exp(decay)[:, None]
        tl.store(p_o, out.to(p_o.dtype.element_ty), boundary_check=(0,))
        state = state * tl.exp(whole) + tl.dot(b_k * tl.exp(whole - decay)[None, :], b_v, allow_tf32=False)
    tl.store(tl.make_block_ptr(ht + head * DK * DV, (DK, DV), (DV, 1), (0, i_v * BV), (DK, BV), (1, 0)), state)
