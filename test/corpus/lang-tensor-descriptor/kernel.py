"""Tensor descriptors made in the kernel: loads pad with zero and stores clip at the edge."""

import torch
import triton
import triton.language as tl


@triton.jit
def center_kernel(x_ptr, y_ptr, M, N, ldx, ldy, BM: tl.constexpr, BN: tl.constexpr):
    src = tl.make_tensor_descriptor(x_ptr, shape=[M, N], strides=[ldx, 1], block_shape=[BM, BN])
    dst = tl.make_tensor_descriptor(y_ptr, shape=[M, N], strides=[ldy, 1], block_shape=[BM, BN])
    m0 = tl.program_id(0) * BM
    total = tl.zeros([BM], tl.float32)
    for n0 in range(0, N, BN):
        total += tl.sum(src.load([m0, n0]), axis=1)
    for n0 in range(0, N, BN):
        dst.store([m0, n0], src.load([m0, n0]) - (total / N)[:, None])


def center(x):
    triton.set_allocator(lambda size, align, stream: torch.empty(size, dtype=torch.int8, device=x.device))
    y = torch.empty_like(x)
    center_kernel[(triton.cdiv(x.shape[0], 16),)](x, y, *x.shape, x.stride(0), y.stride(0), 16, 32)
    return y
