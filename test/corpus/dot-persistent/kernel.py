"""A persistent matmul with large tiles: each program takes every NUM_CUS-th tile."""

import torch
import triton
import triton.language as tl


@triton.jit
def persistent_gemm(
    a_ptr, b_ptr, c_ptr, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, NUM_CUS: tl.constexpr
):
    tiles_n = tl.cdiv(N, BN)
    for tile in tl.range(tl.program_id(0), tl.cdiv(M, BM) * tiles_n, NUM_CUS, flatten=True):
        m = (tile // tiles_n) * BM + tl.arange(0, BM)
        n = (tile % tiles_n) * BN + tl.arange(0, BN)
        safe_m = tl.where(m < M, m, 0)
        safe_n = tl.where(n < N, n, 0)
        acc = tl.zeros((BM, BN), tl.float32)
        for step in range(tl.cdiv(K, BK)):
            k = step * BK + tl.arange(0, BK)
            a = tl.load(a_ptr + safe_m[:, None] * K + k[None, :], k[None, :] < K, other=0.0)
            b = tl.load(b_ptr + safe_n[None, :] * K + k[:, None], k[:, None] < K, other=0.0)
            acc = tl.dot(a, b, acc)
        tl.store(c_ptr + m[:, None] * N + n[None, :], acc.to(tl.bfloat16), (m[:, None] < M) & (n[None, :] < N))


def matmul_nt(a, b):
    cus = torch.cuda.get_device_properties(a.device).multi_processor_count
    c = a.new_empty(a.shape[0], b.shape[0])
    persistent_gemm[(cus,)](
        a, b, c, *c.shape, a.shape[1], BM=128, BN=128, BK=32, NUM_CUS=cus, num_warps=8, num_stages=3
    )
    return c
