"""NHWC convolution as an implicit GEMM, with stride, padding and a ReLU."""

import triton
import triton.language as tl


@triton.jit
def conv2d_kernel(
    x_ptr,
    w_ptr,
    y_ptr,
    batch,
    H,
    W,
    C,
    F,
    OH,
    OW,
    KH: tl.constexpr,
    KW: tl.constexpr,
    STRIDE: tl.constexpr,
    PAD: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
):
    pixel = tl.program_id(0) * BM + tl.arange(0, BM)
    f = tl.program_id(1) * BN + tl.arange(0, BN)
    image, oy, ox = pixel // (OH * OW), pixel // OW % OH, pixel % OW
    acc = tl.zeros((BM, BN), tl.float32)
    for ky in range(KH):
        for kx in range(KW):
            y = oy * STRIDE + ky - PAD
            x = ox * STRIDE + kx - PAD
            inside = (image < batch) & (y >= 0) & (y < H) & (x >= 0) & (x < W)
            for c0 in range(0, C, BK):
                c = c0 + tl.arange(0, BK)
                patch = tl.load(
                    x_ptr + (((image * H + y) * W + x) * C)[:, None] + c[None, :],
                    inside[:, None] & (c < C)[None, :],
                    other=0.0,
                )
                taps = tl.load(
                    w_ptr + ((ky * KW + kx) * C + c[:, None]) * F + f[None, :],
                    (c < C)[:, None] & (f < F)[None, :],
                    other=0.0,
                )
                acc += tl.dot(patch, taps)
    tl.store(y_ptr + pixel[:, None] * F + f[None, :], tl.maximum(acc, 0.0), (image < batch)[:, None] & (f < F)[None, :])
