"""Mixture-of-experts GEMM over token ids sorted by expert and padded to whole blocks."""

import triton
import triton.language as tl


@triton.jit
def moe_gemm(
    a_ptr,
    w_ptr,
    c_ptr,
    gate_ptr,
    sorted_ids_ptr,
    expert_ids_ptr,
    padded_total_ptr,
    N,
    K,
    valid,
    TOP_K: tl.constexpr,
    APPLY_GATE: tl.constexpr,
    OUT_TYPE: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
):
    block, tile_n = tl.program_id(0) // tl.cdiv(N, BN), tl.program_id(0) % tl.cdiv(N, BN)
    if block * BM >= tl.load(padded_total_ptr):
        return
    slot = tl.load(sorted_ids_ptr + block * BM + tl.arange(0, BM)).to(tl.int64)
    real = slot < valid
    n = tile_n * BN + tl.arange(0, BN)
    c_tile = c_ptr + slot[:, None] * N + n[None, :]
    c_mask = real[:, None] & (n[None, :] < N)
    expert = tl.load(expert_ids_ptr + block).to(tl.int64)
    if expert == -1:  # lives on another device
        tl.store(c_tile, tl.zeros((BM, BN), dtype=OUT_TYPE), c_mask)
        return
    k = tl.arange(0, BK)
    a_tile = a_ptr + (slot[:, None] // TOP_K) * K + k[None, :]
    w_tile = w_ptr + (expert * N + n[None, :] % N) * K + k[:, None]
    acc = tl.zeros((BM, BN), tl.float32)
    for step in range(tl.cdiv(K, BK)):
        a = tl.load(a_tile, real[:, None] & (k[None, :] < K - step * BK), other=0.0)
        acc += tl.dot(a, tl.load(w_tile, k[:, None] < K - step * BK, other=0.0))
        a_tile += BK
        w_tile += BK
    if APPLY_GATE:
        acc *= tl.load(gate_ptr + slot, real, other=0)[:, None]
    tl.store(c_tile, acc.to(OUT_TYPE), c_mask)
