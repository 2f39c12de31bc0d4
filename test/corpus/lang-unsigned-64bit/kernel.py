"""Unsigned and 64-bit arithmetic: a multiply-xorshift hash, division, comparison and wrap-around."""

import triton
import triton.language as tl


@triton.jit
def hash_kernel(key_ptr, small_ptr, hash_ptr, bucket_ptr, wide_ptr, n, salt, n_buckets, base, BLOCK: tl.constexpr):
    i = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    m = i < n
    h = tl.load(key_ptr + i, m, other=0) + salt
    h = (h ^ (h >> 31)) * 0xD6E8FEB86659FD93
    h ^= h >> 29
    tl.store(hash_ptr + i, h, m)
    tl.store(hash_ptr + n + i, h // 1000003 + tl.maximum(h, salt) % 97, m)
    u = tl.load(small_ptr + i, m, other=1)
    tl.store(bucket_ptr + i, u % n_buckets + u // 3, m)
    tl.store(bucket_ptr + n + i, tl.where(u > n_buckets, u - n_buckets, tl.minimum(u * u, u)), m)
    signed = h.to(tl.int64, bitcast=True)
    tl.store(wide_ptr + i, (signed >> 7) // base + u.to(tl.int64) - u.to(tl.int32).to(tl.int64) * 3, m)
