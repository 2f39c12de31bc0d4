import triton
import triton.language as tl


@triton.jit
def argmax_non_inner(inp, out_index, N, K, TILE_N: tl.constexpr, TILE_K: tl.constexpr):
    # The class of each pixel: an argmax over the middle axis of (M, N, K).
    pid_m = tl.program_id(0).to(tl.int64)
    k_offset = tl.program_id(1) * TILE_K + tl.arange(0, TILE_K)

    max_values = tl.full([TILE_K], value=float("-inf"), dtype=tl.float32)
    argmax_values = tl.full([TILE_K], value=0, dtype=tl.int64)
    for start_n in range(0, N, TILE_N):
        n_offset = start_n + tl.arange(0, TILE_N)
        offset = pid_m * N * K + n_offset[:, None] * K + k_offset[None, :]
        mask = (n_offset[:, None] < N) & (k_offset[None, :] < K)
        inp_vals = tl.load(inp + offset, mask=mask, other=float("-inf"))
        local_max, local_argmax = tl.max(inp_vals, 0, return_indices=True, return_indices_tie_break_left=True)
        update = local_max > max_values
        max_values = tl.where(update, local_max, max_values)
        argmax_values = tl.where(update, start_n + local_argmax, argmax_values)

    tl.store(out_index + pid_m * K + k_offset, argmax_values, mask=k_offset < K)
