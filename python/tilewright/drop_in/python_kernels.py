"""The kernels that libraries register for an operator on the GPU. One in C++ would want a real GPU."""

import functools
from collections.abc import Callable
from typing import Any

import torch

# The dispatcher turns a number into a tensor only for a few operators, so these are called without it.
_functions: dict[str, Callable[..., Any] | None] = {}


def add(operator: Any, function: Callable[..., Any] | None) -> None:
    """None for one that needs the dispatcher's keys."""
    _functions[operator.name()] = function


def find(operator: Any) -> Callable[..., Any] | None:
    """PyTorch's own list tells whether it is still registered."""
    if f"{operator.name().replace('::', '/')}/CUDA" not in torch.library._impls:
        return None
    return _functions.get(operator.name()) or functools.partial(operator._op_dk, torch._C.DispatchKey.CUDA)


@functools.cache
def list_delegates(operator: Any) -> list[Any]:
    """The overloads that it may pass its work on to, as one for a scalar does to the one for a tensor."""
    has_kernel = functools.partial(torch._C._dispatch_has_kernel_for_dispatch_key, operator.name())
    if not torch._C._dispatch_has_kernel(operator.name()):
        return []
    if operator.is_view or has_kernel("CPU") or not has_kernel("CompositeExplicitAutograd"):
        return []
    packet = operator.overloadpacket
    overloads = [getattr(packet, name) for name in packet.overloads()]
    return [each for each in overloads if len(each._schema.arguments) == len(operator._schema.arguments)]


def is_passed_on_to_one(operator: Any) -> bool:
    return any(map(find, list_delegates(operator)))
