"""A selective state-space scan, step by step, with softplus time steps and a gated output."""

import triton
import triton.language as tl


@triton.jit
def softplus(x):
    return tl.where(x <= 20.0, tl.log(1.0 + tl.exp(x)), x)


@triton.jit
def selective_scan(
    u_ptr, dt_ptr, a_ptr, b_ptr, c_ptr, skip_ptr, z_ptr, y_ptr, last_ptr, T, dim, STATE: tl.constexpr, BD: tl.constexpr
):
    batch = tl.program_id(1)
    d = tl.program_id(0) * BD + tl.arange(0, BD)
    s = tl.arange(0, STATE)
    live = d < dim
    a = tl.load(a_ptr + d[:, None] * STATE + s[None, :], live[:, None], other=0.0)
    skip = tl.load(skip_ptr + d, live, other=0.0)
    h = tl.zeros((BD, STATE), tl.float32)
    offs = batch * T * dim + d
    b_ptr += batch * T * STATE
    c_ptr += batch * T * STATE
    for _ in range(T):
        u = tl.load(u_ptr + offs, live, other=0.0).to(tl.float32)
        dt = softplus(tl.load(dt_ptr + offs, live, other=0.0).to(tl.float32))
        h = h * tl.exp(dt[:, None] * a) + (dt * u)[:, None] * tl.load(b_ptr + s)[None, :]
        y = tl.sum(h * tl.load(c_ptr + s)[None, :], axis=1) + skip * u
        if z_ptr is not None:
            z = tl.load(z_ptr + offs, live, other=0.0).to(tl.float32)
            y *= z * tl.sigmoid(z)
        tl.store(y_ptr + offs, y, live)
        offs += dim
        b_ptr += STATE
        c_ptr += STATE
    tl.store(last_ptr + (batch * dim + d[:, None]) * STATE + s[None, :], h, live[:, None])
