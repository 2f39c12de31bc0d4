"""One AdamW step on fp32 master weights, with a bf16 gradient and a bf16 copy of the result."""

import triton
import triton.language as tl
from triton.language.extra import libdevice


@triton.autotune(
    configs=[triton.Config({"BLOCK": 512}), triton.Config({"BLOCK": 2048}, num_warps=8)],
    key=["n"],
    restore_value=["p_ptr", "m_ptr", "v_ptr"],
)
@triton.jit
def adamw_kernel(
    p_ptr, g_ptr, m_ptr, v_ptr, copy_ptr, lr, beta1, beta2, eps, weight_decay, step, n, BLOCK: tl.constexpr
):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    live = i < n
    g = tl.load(g_ptr + i, live).to(tl.float32)
    m = beta1 * tl.load(m_ptr + i, live) + (1 - beta1) * g
    v = beta2 * tl.load(v_ptr + i, live) + (1 - beta2) * g * g
    p = tl.load(p_ptr + i, live)
    if weight_decay != 0.0:
        p *= 1 - lr * weight_decay
    m_hat = m / (1 - libdevice.pow(beta1, step.to(tl.float32)))
    v_hat = v / (1 - libdevice.pow(beta2, step.to(tl.float32)))
    p -= lr * m_hat / (tl.sqrt(v_hat) + eps)
    tl.store(p_ptr + i, p, live)
    tl.store(m_ptr + i, m, live)
    tl.store(v_ptr + i, v, live)
    tl.store(copy_ptr + i, p, live)
