"""Tiles visited in bands of rows for cache reuse; the last band is short."""

import triton
import triton.language as tl


@triton.jit
def banded_tile(pid, tiles_m, tiles_n, BAND: tl.constexpr):
    band, inside = pid // (BAND * tiles_n), pid % (BAND * tiles_n)
    height = min(tiles_m - band * BAND, BAND)
    return band * BAND + inside % height, inside // height


@triton.heuristics({"EVEN_K": lambda args: args["K"] % args["BK"] == 0})
@triton.jit
def gemm_kernel(
    a_ptr,
    b_ptr,
    c_ptr,
    owner_ptr,
    M,
    N,
    K,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
    BAND: tl.constexpr,
    EVEN_K: tl.constexpr,
):
    tm, tn = banded_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), BAND)
    m = tm * BM + tl.arange(0, BM)
    n = tn * BN + tl.arange(0, BN)
    k = tl.arange(0, BK)
    a_tile = a_ptr + (m % M)[:, None] * K + k[None, :]
    b_tile = b_ptr + k[:, None] * N + tl.max_contiguous(tl.multiple_of(n % N, 16), 16)[None, :]
    acc = tl.zeros((BM, BN), tl.float32)
    for left in range(K, 0, -BK):
        a = tl.load(a_tile) if EVEN_K else tl.load(a_tile, k[None, :] < left, other=0.0)
        b = tl.load(b_tile) if EVEN_K else tl.load(b_tile, k[:, None] < left, other=0.0)
        acc = tl.dot(a, b, acc)
        a_tile += BK
        b_tile += BK * N
    tl.store(c_ptr + m[:, None] * N + n[None, :], acc.to(c_ptr.type.element_ty), (m[:, None] < M) & (n[None, :] < N))
    tl.store(owner_ptr + tm * tl.cdiv(N, BN) + tn, tl.program_id(0))
