"""Block pointers with boundary checks, both paddings, a column-major view and tl.advance."""

import triton
import triton.language as tl


@triton.jit
def add_transposed(a_ptr, b_ptr, out_ptr, pad_ptr, M, N, lda, ldb, ldo, BM: tl.constexpr, BN: tl.constexpr):
    m0 = tl.program_id(0) * BM
    a_blk = tl.make_block_ptr(a_ptr, (M, N), (lda, 1), (m0, 0), (BM, BN), (1, 0))
    b_blk = tl.make_block_ptr(
        base=b_ptr, shape=(M, N), strides=(1, ldb), offsets=(m0, 0), block_shape=(BM, BN), order=(0, 1)
    )
    o_blk = tl.make_block_ptr(out_ptr, (M, N), (ldo, 1), (m0, 0), (BM, BN), (1, 0))
    padded = tl.zeros([BM], tl.int32)
    for _ in range(tl.cdiv(N, BN)):
        a = tl.load(a_blk, boundary_check=(0, 1), padding_option="zero")
        b = tl.load(b_blk, boundary_check=(0, 1), padding_option="nan")
        padded += tl.sum(((b != b) & (a == 0)).to(tl.int32), 1)
        tl.store(o_blk, a + b, boundary_check=(0, 1))
        a_blk = tl.advance(a_blk, (0, BN))
        b_blk = tl.advance(b_blk, (0, BN))
        o_blk = o_blk.advance([0, BN])
    tl.store(tl.make_block_ptr(pad_ptr, (M,), (1,), (m0,), (BM,), (0,)), padded, boundary_check=(0,))
