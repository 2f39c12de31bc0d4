"""The gradients of convolution and attention, as further convolutions and matrix products."""

import math
from typing import Any

import torch
from torch import Tensor

aten = torch.ops.aten


def differentiate_convolution(
    gradient: Tensor,
    x: Tensor,
    weight: Tensor,
    bias_sizes: list[int] | None,
    stride: list[int],
    padding: list[int],
    dilation: list[int],
    is_transposed: bool,
    output_padding: list[int],
    groups: int,
    is_wanted: list[bool],
) -> tuple[Tensor | None, Tensor | None, Tensor | None]:
    """Each convolution here may come out larger than the gradient, where a stride left some of its input unused."""
    for_x = for_weight = for_bias = None
    if is_wanted[0]:
        most = [step - 1 for step in stride]
        whole = aten.convolution(gradient, weight, None, stride, padding, dilation, not is_transposed, most, groups)
        for_x = crop(whole, x)
    if is_wanted[1]:
        # The sum runs over the batch, so that takes the place of the channels.
        image, window = (gradient, x) if is_transposed else (x, gradient)
        image = image.unflatten(1, (groups, -1)).transpose(0, 2).flatten(1, 2)
        whole = aten.convolution(image, window.transpose(0, 1), None, dilation, padding, stride, False, [0], groups)
        for_weight = crop(whole.transpose(0, 1), weight)
    if is_wanted[2]:
        for_bias = gradient.sum([0, *range(2, gradient.dim())])
    return for_x, for_weight, for_bias


def crop(tensor: Tensor, model: Tensor) -> Tensor:
    for axis in range(2, model.dim()):
        tensor = tensor.narrow(axis, 0, model.shape[axis])
    return tensor


def differentiate_attention(
    gradient: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    out: Tensor,
    logsumexp: Tensor,
    dropout_p: float,
    is_causal: bool,
    *,
    attn_mask: Tensor | None = None,
    scale: float | None = None,
) -> Any:
    """Computes the weights of all pairs of queries and keys again."""
    dtype, key_heads = q.dtype, k.shape[1]
    scale = 1 / math.sqrt(q.shape[-1]) if scale is None else scale
    gradient, q, k, v, out = (each.to(logsumexp.dtype) for each in (gradient, q, k, v, out))

    def by_key_head(tensor: Tensor) -> Tensor:
        """The queries of all the heads that share their keys become the rows of one matrix."""
        return tensor.unflatten(1, (key_heads, -1)).flatten(2, 3)

    def by_head(tensor: Tensor) -> Tensor:
        return tensor.unflatten(2, (-1, q.shape[2])).flatten(1, 2)

    scores = by_head(by_key_head(q) @ k.mT) * scale
    if attn_mask is not None:
        scores = scores + attn_mask
    weights = torch.exp(scores - logsumexp.unsqueeze(-1))
    if is_causal:
        weights = weights.tril()
    for_weights = by_head(by_key_head(gradient) @ v.mT)
    for_scores = by_key_head(weights * (for_weights - (gradient * out).sum(-1, keepdim=True)) * scale)
    for_q, for_k = by_head(for_scores @ k), for_scores.mT @ by_key_head(q)
    for_v = by_key_head(weights).mT @ by_key_head(gradient)
    return for_q.to(dtype), for_k.to(dtype), for_v.to(dtype)
