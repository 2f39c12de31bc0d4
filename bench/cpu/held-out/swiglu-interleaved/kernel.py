import triton
import triton.language as tl


@triton.jit
def swiglu(a_ptr, out_ptr, M, N, stride_am, stride_om, alpha, limit, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr):
    # The clamped SwiGLU of gpt-oss: gates and linear terms alternate along a row.
    off_m = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    off_n = tl.program_id(1) * BLOCK_N + tl.arange(0, BLOCK_N)
    packed_n = tl.program_id(1) * 2 * BLOCK_N + tl.arange(0, 2 * BLOCK_N)
    mask_m = (off_m < M)[:, None]

    packed = tl.load(
        a_ptr + off_m[:, None] * stride_am + packed_n[None, :], mask=mask_m & (packed_n < 2 * N)[None, :], other=0.0
    )
    gate, linear = tl.split(tl.reshape(packed, (BLOCK_M, BLOCK_N, 2)))
    gate = tl.minimum(gate.to(tl.float32), limit)
    linear = tl.clamp(linear.to(tl.float32), -limit, limit)
    out = gate * tl.sigmoid(alpha * gate) * (linear + 1)
    tl.store(out_ptr + off_m[:, None] * stride_om + off_n[None, :], out, mask=mask_m & (off_n < N)[None, :])
