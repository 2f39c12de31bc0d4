import triton
import triton.language as tl


@triton.jit
def combine(gate_l, x_l, gate_r, x_r):
    return gate_l * gate_r, x_l * gate_r + x_r


@triton.jit
def gated_scan(gate_ptr, x_ptr, h_ptr, T, D, stride_t, BT: tl.constexpr, BD: tl.constexpr):
    # h[t] = gate[t] * h[t - 1] + x[t], a chunk of time steps at once.
    o_t = tl.arange(0, BT)
    o_d = tl.program_id(0) * BD + tl.arange(0, BD)
    state = tl.zeros([BD], dtype=tl.float32)
    for chunk in range(tl.cdiv(T, BT)):
        t = chunk * BT + o_t
        offsets = t[:, None] * stride_t + o_d[None, :]
        mask = (t[:, None] < T) & (o_d[None, :] < D)
        gate = tl.load(gate_ptr + offsets, mask=mask, other=1.0)
        x = tl.load(x_ptr + offsets, mask=mask, other=0.0)
        decay, h = tl.associative_scan((gate, x), 0, combine)
        h += decay * state[None, :]
        tl.store(h_ptr + offsets, h, mask=mask)
        state = tl.sum(tl.where(o_t[:, None] == BT - 1, h, 0.0), axis=0)
