"""Where PyTorch's operators for the CPU lack the types or the precision of those for a GPU."""

from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

aten = torch.ops.aten

# A GPU accumulates these in fp32. Most CPUs have no 16-bit arithmetic, and would also take a hundred times as long.
ACCUMULATING = {
    aten.addmm,
    aten.baddbmm,
    aten.bmm,
    aten.convolution,
    aten.convolution_backward,
    aten.mm,
    aten.native_group_norm_backward,
    aten.native_layer_norm_backward,
}
# Only a GPU has these for booleans.
MEDIANS = {aten.median, aten.nanmedian}
SIXTEEN_BITS = (torch.float16, torch.bfloat16)


def is_narrow_float(dtype: Any) -> bool:
    return bool(dtype.is_floating_point and dtype.itemsize < 4)


def list_dtypes(args: Any) -> list[Any]:
    return [each.dtype for each in tree_leaves(args) if isinstance(each, torch.Tensor)]


def widen(values: Any, narrow: Any, wide: Any = torch.float32) -> Any:
    return tree_map_only(torch.Tensor, lambda each: each.to(wide) if each.dtype == narrow else each, values)


def compute_in_fp32(operator: Any, args: Any, keywords: dict[str, Any], narrow: Any) -> Any:
    """For an operator that writes none of its arguments, or only the first."""
    result = widen(operator(*widen(args, narrow), **widen(keywords, narrow)), torch.float32, narrow)
    return args[0].copy_(result) if operator._schema.is_mutable else result


def normalize_layer(operator: Any, args: Any, narrow: Any) -> Any:
    """The mean and the deviation stay in fp32."""
    result, *statistics = operator(*widen(args, narrow))
    return result.to(narrow), *statistics


def multiply_scaled(a: Any, b: Any, a_scale: Any, b_scale: Any, bias: Any = None, *others: Any) -> Any:
    """The scales are for whole tensors, or for the rows of `a` and the columns of `b`."""
    result_scale, dtype = (*others, None, None)[:2]
    product = (a.float() @ b.float()) * a_scale * b_scale + (0 if bias is None else bias)
    return (product if result_scale is None else product * result_scale).to(dtype or a.dtype)


def compute_missing(operator: Any, args: Any, keywords: dict[str, Any]) -> Any:
    """NotImplemented if no wider type can stand in for the one that the CPU has no kernel for."""
    dtypes = list_dtypes(args)
    if operator is aten.histc.default and not dtypes[0].is_floating_point:
        return operator(args[0].double(), *args[1:], **keywords).to(dtypes[0])
    written = [index for index, each in enumerate(operator._schema.arguments) if each.alias_info]
    if dtypes and dtypes[0] == torch.bool and operator.overloadpacket in MEDIANS and not written:
        return widen(operator(*widen(args, torch.bool, torch.uint8), **keywords), torch.uint8, torch.bool)
    narrow = next(filter(is_narrow_float, dtypes), None)
    return compute_in_fp32(operator, args, keywords, narrow) if narrow and written in ([], [0]) else NotImplemented


def compute(operator: Any, args: Any, keywords: dict[str, Any]) -> Any:
    if operator.overloadpacket in ACCUMULATING and operator._overloadname == "dtype":
        # Only on a GPU may a product name the type of its result.
        return operator.overloadpacket(*(each.float() for each in args[:-1]), **keywords).to(args[-1])
    if operator.overloadpacket in ACCUMULATING and operator._overloadname == "default":
        first, *others = list_dtypes(args)
        # Mixed types are an error in a product, and only there.
        if first in SIXTEEN_BITS and (set(others) <= {first} or "norm" in operator.name()):
            return compute_in_fp32(operator, args, keywords, first)
    if operator is aten._scaled_mm.default and args[2].dtype == torch.float32 and args[2].numel() in (1, len(args[0])):
        return multiply_scaled(*args)
    if operator is aten.native_layer_norm.default and args[0].dtype in SIXTEEN_BITS:
        return normalize_layer(operator, args, args[0].dtype)
    try:
        return operator(*args, **keywords)
    except RuntimeError as error:
        result = compute_missing(operator, args, keywords) if "not implemented for '" in str(error) else NotImplemented
        if result is NotImplemented:
            raise
        return result
