"""PyTorch's operators: this runs each on the CPU, and keeps the results of the emulated GPU's tensors on that GPU.

It is a torch dispatch mode, so it also sees what autograd runs.
"""

import enum
import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from . import arithmetic, capture, generators, missing_results, python_kernels
from .storages import get_storage, on_device

CPU = torch.device("cpu")
DEVICE = torch.device("cuda", 0)
aten = torch.ops.aten


class Request(enum.Enum):
    """What the function that is being called says about the place of its results."""

    NOTHING = enum.auto()
    DEVICE = enum.auto()
    HOST = enum.auto()
    # It has an argument on the device, so what it makes from nothing goes there too.
    BESIDE_ARGUMENTS = enum.auto()


class Call(threading.local):
    request = Request.NOTHING
    generator: generators.DeviceGenerator | None = None


_call = Call()


@contextmanager
def placing(request: Request, generator: generators.DeviceGenerator | None = None) -> Iterator[None]:
    before = _call.request, _call.generator
    _call.request, _call.generator = request, generator
    try:
        yield
    finally:
        _call.request, _call.generator = before


def list_tensors(*values: Any) -> Iterator[Any]:
    for value in values:
        if isinstance(value, torch.Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from list_tensors(*value)


def is_custom(function: Any) -> bool:
    """Whether it is an operator that a library defined."""
    is_operator = isinstance(function, torch._ops.OpOverload | torch._ops.OpOverloadPacket)
    return is_operator and not str(function).startswith(("aten.", "prims."))


def run_on_host(operator: Any, args: Any, keywords: dict[str, Any]) -> Any:
    with generators.lock if torch.Tag.nondeterministic_seeded in operator.tags else nullcontext():
        return operator(*args, **keywords)


def run_on_device(operator: Any, args: Any, keywords: dict[str, Any]) -> Any:
    if kernel := python_kernels.find(operator):
        return kernel(*args, **keywords | ({"device": DEVICE} if keywords.get("device") == CPU else {}))
    if python_kernels.is_passed_on_to_one(operator):
        with OperatorMode():
            return operator._op_dk(torch._C.DispatchKey.CompositeExplicitAutograd, *args, **keywords)
    is_random = torch.Tag.nondeterministic_seeded in operator.tags
    with (_call.generator or generators.default).drawing() if is_random else nullcontext():
        return arithmetic.compute(operator, args, keywords)


def repeat(operator: Any, generator: Any, args: Any, keywords: dict[str, Any], outputs: list[Any]) -> None:
    with torch._C.DisableTorchFunction(), placing(Request.HOST, generator):
        for output, fresh in zip(outputs, list_tensors(run_on_device(operator, args, keywords)), strict=True):
            if get_storage(output) is not get_storage(fresh):
                output.copy_(fresh)


def run_and_record(
    recording: capture.Recording, compute: Any, operator: Any, args: Any, keywords: dict[str, Any]
) -> Any:
    inputs = list(list_tensors(args, *keywords.values()))
    is_gpus_work = compute is run_on_device or any(map(on_device.has, inputs))
    if not is_gpus_work or operator.is_view or torch.Tag.inplace_view in operator.tags:
        return compute(operator, args, keywords)
    recording.keep_contents(get_storage(each) for each in inputs if on_device.has(each))
    count = len(recording.steps)
    kept_args, kept_keywords = capture.freeze((args, keywords), copies_host=compute is run_on_device)
    result = compute(operator, args, keywords)
    # An operator that is written in Python has recorded its own work.
    if len(recording.steps) == count:
        outputs = capture.freeze(list(list_tensors(result)), copies_host=False)
        recording.steps.append(functools.partial(repeat, operator, _call.generator, kept_args, kept_keywords, outputs))
    return result


def place_results(operator: Any, inputs: list[Any], result: Any) -> None:
    # The batch sizes of a packed sequence stay on the CPU.
    results = result[0] if operator is aten._pack_padded_sequence.default else result
    given = [get_storage(each) for each in inputs]
    for tensor in list_tensors(results):
        if not any(get_storage(tensor) is storage for storage in given):
            on_device.add(tensor)


def run(operator: Any, args: Any, keywords: dict[str, Any]) -> Any:
    inputs = list(list_tensors(args, *keywords.values()))
    if _call.request in (Request.DEVICE, Request.HOST):
        is_on_device = _call.request is Request.DEVICE
    else:
        is_on_device = any(map(on_device.has, inputs)) if inputs else _call.request is Request.BESIDE_ARGUMENTS
    if is_on_device and operator is aten.lift_fresh.default:
        # `torch.tensor` has just filled it, without an operator.
        on_device.add(args[0])
    compute = run_on_device if is_on_device else run_on_host
    if recording := capture.current():
        result = run_and_record(recording, compute, operator, args, keywords)
    else:
        result = compute(operator, args, keywords)

    # A library's own kernel has placed its results.
    if is_on_device and not (is_custom(operator) and python_kernels.find(operator)):
        place_results(operator, inputs, result)
    if missing_results.incomplete:
        missing_results.note_operator(operator, inputs, list(list_tensors(result)))
    return result


class OperatorMode(TorchDispatchMode):  # type: ignore[misc]
    supports_higher_order_operators = True

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """That would import Dynamo, which takes seconds."""
        return False

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), keywords: Any = None) -> Any:
        if not isinstance(operator, torch._ops.OpOverload):
            # One of a higher order, such as flex_attention. Its own operators are not seen.
            result, inputs = operator(*args, **(keywords or {})), list(list_tensors(args))
            if any(map(on_device.has, inputs)):
                place_results(operator, inputs, result)
            return result
        with torch._C.DisableTorchFunction():
            return run(operator, args, keywords or {})
