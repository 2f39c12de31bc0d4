import triton
import triton.language as tl


@triton.jit
def causal_conv1d(
    x_ptr, w_ptr, bias_ptr, o_ptr, seqlen, dim, stride_seq, stride_token, stride_w_dim, BLOCK_N: tl.constexpr
):
    # Depthwise, four taps, channels last. The last three tokens are carried from step to step.
    idx_seq = tl.program_id(0)
    idx_feats = tl.program_id(1) * BLOCK_N + tl.arange(0, BLOCK_N)
    mask = idx_feats < dim

    w_base = w_ptr + idx_feats * stride_w_dim
    w_col0 = tl.load(w_base, mask, other=0.0).to(tl.float32)
    w_col1 = tl.load(w_base + 1, mask, other=0.0).to(tl.float32)
    w_col2 = tl.load(w_base + 2, mask, other=0.0).to(tl.float32)
    w_col3 = tl.load(w_base + 3, mask, other=0.0).to(tl.float32)
    bias = tl.load(bias_ptr + idx_feats, mask, other=0.0).to(tl.float32)

    col0 = tl.zeros((BLOCK_N,), dtype=x_ptr.dtype.element_ty)
    col1 = tl.zeros_like(col0)
    col2 = tl.zeros_like(col0)
    x_base = x_ptr + idx_seq * stride_seq + idx_feats
    o_base = o_ptr + idx_seq * stride_seq + idx_feats
    for idx_token in range(seqlen):
        x = tl.load(x_base + idx_token * stride_token, mask, other=0.0)
        acc = bias + col0 * w_col0 + col1 * w_col1 + col2 * w_col2 + x * w_col3
        tl.store(o_base + idx_token * stride_token, acc, mask)
        col0 = col1
        col1 = col2
        col2 = x
