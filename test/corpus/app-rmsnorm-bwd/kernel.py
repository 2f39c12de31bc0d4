"""RMSNorm backward; each program handles a run of rows and writes its own partial weight gradient."""

import math

import torch
import triton
import triton.language as tl


@triton.jit
def rmsnorm_bwd(
    dy_ptr, x_ptr, w_ptr, rstd_ptr, dx_ptr, dw_ptr, rows, N, rows_per_program, OFFSET: tl.constexpr, BLOCK: tl.constexpr
):
    p = tl.program_id(0).to(tl.int64)
    c = tl.arange(0, BLOCK)
    m = c < N
    w = tl.load(w_ptr + c, m, other=0.0).to(tl.float32) + OFFSET
    dw = tl.zeros((BLOCK,), tl.float32)
    for row in range(p * rows_per_program, min((p + 1) * rows_per_program, rows)):
        dy = tl.load(dy_ptr + row * N + c, m, other=0.0).to(tl.float32)
        rstd = tl.load(rstd_ptr + row)
        normed = tl.load(x_ptr + row * N + c, m, other=0.0).to(tl.float32) * rstd
        g = dy * w
        dx = rstd * (g - normed * (tl.sum(g * normed, axis=0) / N))
        dw += dy * normed
        tl.store(dx_ptr + row * N + c, dx.to(dx_ptr.dtype.element_ty), m)
    tl.store(dw_ptr + p * N + c, dw, m)


def rmsnorm_backward(dy, x, w, rstd, programs=4):
    rows, n = x.shape
    dx, dw = torch.empty_like(x), torch.empty(programs, n, device=x.device)
    with torch.cuda.device(x.device):
        rmsnorm_bwd[(programs,)](
            dy, x, w, rstd, dx, dw, rows, n, math.ceil(rows / programs), 1.0, triton.next_power_of_2(n)
        )
    return dx, dw.sum(0).to(w.dtype)
