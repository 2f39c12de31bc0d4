"""Turns a kernel into an operator of PyTorch, whose launch is worked out once for each layout of its tensors."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
import triton
import triton.language as tl
from torch._C._dynamo.guards import _empty_strided_cpu
from torch.autograd import profiler

from .. import settings

# Dynamic shapes would make the plans grow without end.
MOST_PLANS = 4096

library = torch.library.Library("tilewright", "DEF")


class Launch(NamedTuple):
    """A kernel takes the operator's results, then its tensors, and then these."""

    kernel: Any
    grid: tuple[int, int, int]
    scalars: tuple[int, ...]
    constants: dict[str, Any]


class Plan:
    def __init__(self, launch: Launch, results: list[torch.Tensor], tensors: tuple[Any, ...]) -> None:
        kernel, grid, scalars, constants = launch
        self.layouts = [(tuple(each.shape), each.stride(), each.dtype) for each in results]
        self.rest = (*scalars, *(constants[name] for name in kernel.arg_names[-len(constants) :]))
        self.launch = kernel.warmup(*results, *tensors, *self.rest, grid=grid)[grid]

    def run(self, tensors: tuple[Any, ...]) -> Any:
        results = [_empty_strided_cpu(*layout) for layout in self.layouts]
        self.launch(*results, *tensors, *self.rest, stream=0)
        return results[0] if len(results) == 1 else tuple(results)


class Operator:
    def __init__(self, schema: str, allocate: Callable[..., Any], prepare: Callable[..., Launch]) -> None:
        """The schema's tensors come first. `allocate` makes its results, which `prepare` takes before the arguments."""
        name = library.define(schema, tags=(torch.Tag.flexible_layout,))
        self.name, self.allocate, self.prepare = f"tilewright::{name}", allocate, prepare
        self.tensor_count = schema.partition("->")[0].count("Tensor")
        self.plans: dict[object, Plan] = {}
        library.impl(name, self.launch, "CPU")
        torch.library.register_fake(self.name, allocate, lib=library)
        self.overload = getattr(torch.ops.tilewright, name).default

    def __call__(self, *args: Any) -> Any:
        """Through PyTorch's dispatcher, so that tracing records the call."""
        return self.overload(*args)

    def run(self, *args: Any) -> Any:
        """For generated code, which needs the dispatcher only to appear in a profile."""
        return self.overload(*args) if profiler._is_profiler_enabled else self.launch(*args)

    def launch(self, *args: Any) -> Any:
        tensors, rest = args[: self.tensor_count], args[self.tensor_count :]
        layouts = [each if each is None else (each.dtype, each.shape, each.stride()) for each in tensors]
        key = (settings.current(), *layouts, *[tuple(each) if type(each) is list else each for each in rest])
        if (plan := self.plans.get(key)) is None:
            if len(self.plans) >= MOST_PLANS:
                self.plans.clear()
            plan = self.plans[key] = self.make_plan(tensors, rest)
        return plan.run(tensors)

    def make_plan(self, tensors: tuple[Any, ...], rest: tuple[Any, ...]) -> Plan:
        made = self.allocate(*tensors, *rest)
        results = list(made) if isinstance(made, tuple) else [made]
        return Plan(self.prepare(*results, *tensors, *rest), results, tensors)


def fit_block(size: int, most: int) -> int:
    """The smallest power of two that covers `size`, up to `most`."""
    block: int = triton.next_power_of_2(max(size, 1))
    return min(block, most)


def choose_sum_type(result: torch.Tensor) -> Any:
    return {torch.float64: tl.float64, torch.int32: tl.int32}.get(result.dtype, tl.float32)
