import triton
import triton.language as tl


@triton.jit
def maximum(a, b):
    return tl.where((a > b) | (a != a), a, b)


@triton.jit
def max_pool(in_ptr0, out_ptr0, xnumel, XBLOCK: tl.constexpr):
    # As Inductor writes max_pool2d(3, stride=2, padding=1) over planes of 56 by 56.
    xoffset = tl.program_id(0) * XBLOCK
    xindex = xoffset + tl.arange(0, XBLOCK)[:]
    xmask = xindex < xnumel
    x0 = xindex % 28
    x1 = (xindex // 28) % 28
    x3 = xindex // 28
    top = ((-1) + 2 * x1 >= 0) & ((-1) + 2 * x1 < 56)
    middle = (2 * x1 >= 0) & (2 * x1 < 56)
    bottom = (1 + 2 * x1 >= 0) & (1 + 2 * x1 < 56)
    left = ((-1) + 2 * x0 >= 0) & ((-1) + 2 * x0 < 56)
    center = (2 * x0 >= 0) & (2 * x0 < 56)
    right = (1 + 2 * x0 >= 0) & (1 + 2 * x0 < 56)
    tmp0 = tl.load(in_ptr0 + ((-57) + 2 * x0 + 112 * x3), top & left & xmask, other=float("-inf"))
    tmp1 = tl.load(in_ptr0 + ((-56) + 2 * x0 + 112 * x3), top & center & xmask, other=float("-inf"))
    tmp2 = maximum(tmp1, tmp0)
    tmp3 = tl.load(in_ptr0 + ((-55) + 2 * x0 + 112 * x3), top & right & xmask, other=float("-inf"))
    tmp4 = maximum(tmp3, tmp2)
    tmp5 = tl.load(in_ptr0 + ((-1) + 2 * x0 + 112 * x3), middle & left & xmask, other=float("-inf"))
    tmp6 = maximum(tmp5, tmp4)
    tmp7 = tl.load(in_ptr0 + (2 * x0 + 112 * x3), middle & center & xmask, other=float("-inf"))
    tmp8 = maximum(tmp7, tmp6)
    tmp9 = tl.load(in_ptr0 + (1 + 2 * x0 + 112 * x3), middle & right & xmask, other=float("-inf"))
    tmp10 = maximum(tmp9, tmp8)
    tmp11 = tl.load(in_ptr0 + (55 + 2 * x0 + 112 * x3), bottom & left & xmask, other=float("-inf"))
    tmp12 = maximum(tmp11, tmp10)
    tmp13 = tl.load(in_ptr0 + (56 + 2 * x0 + 112 * x3), bottom & center & xmask, other=float("-inf"))
    tmp14 = maximum(tmp13, tmp12)
    tmp15 = tl.load(in_ptr0 + (57 + 2 * x0 + 112 * x3), bottom & right & xmask, other=float("-inf"))
    tmp16 = maximum(tmp15, tmp14)
    tl.store(out_ptr0 + xindex, tmp16, xmask)
