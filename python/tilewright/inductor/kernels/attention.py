import triton
import triton.language as tl

from .tiles import indices, kernel, load_tile, multiply_add, program_indices, store_tile


@kernel
def attention(
    out_ptr, logsumexp_ptr, q_ptr, k_ptr, v_ptr, mask_ptr,
    query_count, key_count, width, heads_per_key,
    out_stride_batch, out_stride_head, out_stride_row, out_stride_column,
    logsumexp_stride_batch, logsumexp_stride_head, logsumexp_stride_row,
    q_stride_batch, q_stride_head, q_stride_row, q_stride_column,
    k_stride_batch, k_stride_head, k_stride_row, k_stride_column,
    v_stride_batch, v_stride_head, v_stride_row, v_stride_column,
    mask_stride_batch, mask_stride_head, mask_stride_row, mask_stride_column,
    SCALE: tl.constexpr, IS_CAUSAL: tl.constexpr, SUM_TYPE: tl.constexpr,
    BLOCK_QUERIES: tl.constexpr, BLOCK_KEYS: tl.constexpr, BLOCK_WIDTH: tl.constexpr,
):  # fmt: skip
    """Takes the keys a block at a time, and rescales what it has summed whenever a row's maximum grows."""
    queries, columns = program_indices(0, BLOCK_QUERIES), indices(0, BLOCK_WIDTH)
    head, batch = tl.program_id(1).to(tl.int64), tl.program_id(2).to(tl.int64)
    q_ptr += batch * q_stride_batch + head * q_stride_head
    k_ptr += batch * k_stride_batch + head // heads_per_key * k_stride_head
    v_ptr += batch * v_stride_batch + head // heads_per_key * v_stride_head
    if mask_ptr is not None:
        mask_ptr += batch * mask_stride_batch + head * mask_stride_head
    q = load_tile(q_ptr, queries, query_count, q_stride_row, columns, width, q_stride_column).to(SUM_TYPE)

    largest = tl.full((BLOCK_QUERIES,), float("-inf"), SUM_TYPE)
    total = tl.zeros((BLOCK_QUERIES,), SUM_TYPE)
    sums = tl.zeros((BLOCK_QUERIES, BLOCK_WIDTH), SUM_TYPE)
    end = key_count
    if IS_CAUSAL:
        end = tl.minimum(key_count, (tl.program_id(0) + 1) * BLOCK_QUERIES)
    for done in range(0, end, BLOCK_KEYS):
        keys = indices(done, BLOCK_KEYS)
        k = load_tile(k_ptr, keys, key_count, k_stride_row, columns, width, k_stride_column).to(SUM_TYPE)
        scores = multiply_add(q, k.T, tl.zeros((BLOCK_QUERIES, BLOCK_KEYS), SUM_TYPE)) * SCALE
        if mask_ptr is not None:
            scores += load_tile(mask_ptr, queries, query_count, mask_stride_row, keys, key_count, mask_stride_column)
        is_seen = keys[None, :] < key_count
        if IS_CAUSAL:
            is_seen &= keys[None, :] <= queries[:, None]
        scores = tl.where(is_seen, scores, float("-inf"))

        new_largest = tl.maximum(largest, tl.max(scores, axis=1))
        shift = choose_shift(new_largest)
        weights, decay = tl.exp(scores - shift[:, None]), tl.exp(largest - shift)
        total = total * decay + tl.sum(weights, axis=1)
        v = load_tile(v_ptr, keys, key_count, v_stride_row, columns, width, v_stride_column).to(SUM_TYPE)
        sums = multiply_add(weights, v, sums * decay[:, None])
        largest = new_largest

    # As in PyTorch, a query that sees no key gives zeros.
    total = tl.where(total == 0, 1, total)
    out_ptr += batch * out_stride_batch + head * out_stride_head
    out = sums * (1 / total)[:, None]
    store_tile(out_ptr, out, queries, query_count, out_stride_row, columns, width, out_stride_column)
    logsumexp_ptr += batch * logsumexp_stride_batch + head * logsumexp_stride_head
    logsumexp = choose_shift(largest) + tl.log(total)
    tl.store(logsumexp_ptr + queries * logsumexp_stride_row, logsumexp, mask=queries < query_count)


@triton.jit
def choose_shift(largest):
    """Subtracting minus infinity from itself would give NaN."""
    return tl.where(largest == float("-inf"), 0, largest)
