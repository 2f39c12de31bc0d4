"""The one operator that `nn.TransformerEncoderLayer` becomes in inference, taken apart again."""

import torch
from torch import Tensor
from torch.nn import functional

# The `mask_type` of a mask with a row for each sequence of the batch. The others broadcast as they are.
KEY_PADDING = 1


def encode(
    x: Tensor,
    width: int,
    heads: int,
    qkv_weight: Tensor,
    qkv_bias: Tensor,
    projection_weight: Tensor,
    projection_bias: Tensor,
    uses_gelu: bool,
    is_norm_first: bool,
    epsilon: float,
    first_norm_weight: Tensor,
    first_norm_bias: Tensor,
    second_norm_weight: Tensor,
    second_norm_bias: Tensor,
    up_weight: Tensor,
    up_bias: Tensor,
    down_weight: Tensor,
    down_bias: Tensor,
    mask: Tensor | None = None,
    mask_type: int | None = None,
) -> Tensor:
    """As in PyTorch's operator, any element of `mask` but 0 hides a key."""
    seen = None if mask is None else (mask[:, None, None] if mask_type == KEY_PADDING else mask) == 0

    def attend(x: Tensor) -> Tensor:
        q, k, v = functional.linear(x, qkv_weight, qkv_bias).unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(q, k, v, seen)
        return functional.linear(attended.transpose(1, 2).flatten(2), projection_weight, projection_bias)

    def feed_forward(x: Tensor) -> Tensor:
        activate = functional.gelu if uses_gelu else torch.relu
        return functional.linear(activate(functional.linear(x, up_weight, up_bias)), down_weight, down_bias)

    norms = ((first_norm_weight, first_norm_bias), (second_norm_weight, second_norm_bias))
    for block, norm in zip((attend, feed_forward), norms, strict=True):
        if is_norm_first:
            x = x + block(functional.layer_norm(x, (width,), *norm, epsilon))
        else:
            x = functional.layer_norm(x + block(x), (width,), *norm, epsilon)
    return x
