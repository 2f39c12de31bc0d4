"""Embedding backward into a bf16 table with an odd row length, so every other row is only 2-byte aligned."""

import torch
import triton
import triton.language as tl


@triton.jit
def embedding_bwd(grad_out_ptr, ids_ptr, grad_table_ptr, tokens, dim, padding_idx, BT: tl.constexpr, BD: tl.constexpr):
    t = tl.program_id(0) * BT + tl.arange(0, BT)
    d = tl.program_id(1) * BD + tl.arange(0, BD)
    ids = tl.load(ids_ptr + t, t < tokens, other=padding_idx)
    m = (ids != padding_idx)[:, None] & (d < dim)[None, :]
    grad = tl.load(grad_out_ptr + t[:, None] * dim + d[None, :], m, other=1.0)
    tl.atomic_add(grad_table_ptr + ids[:, None] * dim + d[None, :], grad, mask=m)


def embedding_backward(grad_out, ids, vocab, padding_idx=-1):
    tokens, dim = grad_out.shape
    table = torch.zeros(vocab, dim, dtype=torch.bfloat16, device=grad_out.device)
    embedding_bwd[triton.cdiv(tokens, 16), triton.cdiv(dim, 64)](grad_out, ids, table, tokens, dim, padding_idx, 16, 64)
    return table
