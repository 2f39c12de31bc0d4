import triton
import triton.language as tl


@triton.jit
def triton_per_fused_mean_mul_pow_rsqrt(in_ptr0, in_ptr1, out_ptr1, xnumel, XBLOCK: tl.constexpr):
    # RMS normalization of each attention head, in the form of Inductor's persistent reductions.
    R0_BLOCK: tl.constexpr = 32
    xoffset = tl.program_id(0) * XBLOCK
    xindex = xoffset + tl.arange(0, XBLOCK)[:, None]
    xmask = xindex < xnumel
    r0_index = tl.arange(0, R0_BLOCK)[None, :]
    r0_1 = r0_index
    x0 = xindex
    tmp0 = tl.load(in_ptr0 + (r0_1 + 32 * x0), xmask, other=0.0).to(tl.float32)
    tmp13 = tl.load(in_ptr1 + (r0_1), None, eviction_policy="evict_last").to(tl.float32)
    tmp1 = tmp0.to(tl.float32)
    tmp2 = tmp1 * tmp1
    tmp3 = tl.broadcast_to(tmp2, [XBLOCK, R0_BLOCK])
    tmp5 = tl.where(xmask, tmp3, 0)
    tmp6 = tl.sum(tmp5, 1)[:, None]
    tmp7 = 32.0
    tmp8 = tmp6 / tmp7
    tmp9 = 1e-06
    tmp10 = tmp8 + tmp9
    tmp11 = tl.rsqrt(tmp10)
    tmp12 = tmp1 * tmp11
    tmp14 = tmp12 * tmp13
    tl.store(out_ptr1 + (r0_1 + 32 * x0), tmp14, xmask)
