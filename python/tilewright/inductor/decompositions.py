"""PyTorch's products in terms of our operators.

These run while a graph is traced, after differentiation, so they see the backward pass too. `linear`, `matmul`,
`einsum` and the like have become the operators below by then.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch._inductor.decomposition import select_decomp_table
from torch._prims_common import compute_elementwise_output_logical_to_physical_perm as find_order_in_memory
from torch.fx.experimental.proxy_tensor import disable_proxy_modes_tracing
from torch.fx.experimental.symbolic_shapes import statically_known_true

from . import encoder, gradients, operators

aten = torch.ops.aten
FLOATS = (torch.float32, torch.bfloat16, torch.float16, torch.float64)


def list_decompositions() -> dict[Any, Callable[..., Any]]:
    inductors = select_decomp_table()
    ours: dict[Any, Callable[..., Any]] = {
        aten.mm.default: multiply,
        aten.bmm.default: multiply,
        aten._int_mm.default: multiply_bytes,
        aten.addmm.default: multiply_and_add,
        aten.baddbmm.default: multiply_and_add,
        aten.addbmm.default: multiply_and_add_all,
        aten.convolution.default: convolve,
        aten.convolution_backward.default: gradients.differentiate_convolution,
        aten._scaled_dot_product_flash_attention_for_cpu.default: attend,
        aten._scaled_dot_product_flash_attention_for_cpu_backward.default: gradients.differentiate_attention,
        aten._transformer_encoder_layer_fwd.default: encoder.encode,
    }
    return {**inductors, **ours}


def are_supported(*tensors: Tensor | None, types: Sequence[torch.dtype] = FLOATS) -> bool:
    """PyTorch is left to compute with other types, and to refuse mixed ones."""
    kinds = {(each.dtype, each.layout, each.device.type) for each in tensors if each is not None}
    return any(kinds == {(dtype, torch.strided, "cpu")} for dtype in types)


def multiply(a: Tensor, b: Tensor) -> Any:
    return operators.matmul(a, b, None, 1, 0) if are_supported(a, b) else NotImplemented


def multiply_bytes(a: Tensor, b: Tensor) -> Any:
    return operators.matmul(a, b, None, 1, 0) if are_supported(a, b, types=[torch.int8]) else NotImplemented


def multiply_and_add(addend: Tensor, a: Tensor, b: Tensor, *, beta: float = 1, alpha: float = 1) -> Any:
    if not are_supported(addend, a, b):
        return NotImplemented
    # With a factor of 0, even NaN in the addend is ignored.
    return operators.matmul(a, b, None if beta == 0 else addend, float(alpha), float(beta))


def multiply_and_add_all(addend: Tensor, a: Tensor, b: Tensor, **factors: float) -> Any:
    return multiply_and_add(addend, a.transpose(0, 1).flatten(1), b.flatten(0, 1), **factors)


def attend(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    dropout_p: float = 0,
    is_causal: bool = False,
    *,
    attn_mask: Tensor | None = None,
    scale: float | None = None,
) -> Any:
    """PyTorch makes a boolean mask additive first, and writes any other attention with `bmm`."""
    if dropout_p or not are_supported(q, k, v):
        return NotImplemented
    # PyTorch checks the other sizes, but would itself read beyond the values.
    torch._check(k.shape[2] == v.shape[2], lambda: f"attention has {k.shape[2]} keys, but {v.shape[2]} values")
    order, _ = find_order_in_memory(q)
    return operators.attention(q, k, v, attn_mask, is_causal, scale, order)


def convolve(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: list[int],
    padding: list[int],
    dilation: list[int],
    is_transposed: bool,
    output_padding: list[int],
    groups: int,
) -> Any:
    if not are_supported(x, weight, bias):
        return NotImplemented
    # A program may depend on the layout that PyTorch chooses for the result.
    with disable_proxy_modes_tracing():
        eager = aten.convolution(x, weight, bias, stride, padding, dilation, is_transposed, output_padding, groups)
        channels_last = statically_known_true(eager.stride(1) == 1)

    window = weight.shape[2:]
    stride, padding, dilation = (for_each_axis(each, len(window)) for each in (stride, padding, dilation))
    output_padding = for_each_axis(output_padding, len(window))
    axes = zip(x.shape[2:], window, stride, padding, dilation, output_padding, strict=True)
    pixels = [count_outputs(is_transposed, *axis) for axis in axes]
    if is_transposed:
        weight = weight.unflatten(0, (groups, -1)).transpose(1, 2).flatten(0, 1)
    rest = (window, stride, padding, dilation, is_transposed, groups)
    return operators.convolution(x, weight.flatten(1), bias, pixels, channels_last, *rest)


def for_each_axis(values: list[int], rank: int) -> list[int]:
    """One value may stand for all the axes of a convolution."""
    return list(values) * rank if len(values) == 1 else list(values)


def count_outputs(transposed: bool, size: int, taps: int, stride: int, padding: int, dilation: int, extra: int) -> int:
    span = dilation * (taps - 1) + 1 - 2 * padding
    return (size - 1) * stride + span + extra if transposed else (size - span) // stride + 1
