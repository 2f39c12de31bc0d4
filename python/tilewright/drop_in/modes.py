"""Keeps both modes in force wherever a program's own code runs.

PyTorch's modes belong to one thread, and each is set aside while it handles a call. Such a call may come back to the
program, through autograd or through an operator that is written in Python.
"""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.overrides import _get_current_function_mode_stack
from torch.utils._python_dispatch import _get_current_dispatch_mode_stack

from . import python_kernels
from .functions import FunctionMode
from .operators import OperatorMode, list_tensors
from .storages import on_device

# The kernels under these keys may be given the GPU's tensors.
KEYS = ("", "CUDA", "Autograd", "AutogradCUDA", "CompositeImplicitAutograd", "CompositeExplicitAutograd")
# PyTorch can free a mode that only its stack refers to, while it has set that mode aside to print a tensor.
MAIN_THREADS_MODES = (FunctionMode(), OperatorMode())


@contextmanager
def emulating() -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(torch._C._EnableTorchFunction())
        for mode, active in (
            (FunctionMode, _get_current_function_mode_stack()),
            (OperatorMode, _get_current_dispatch_mode_stack()),
        ):
            if not any(isinstance(each, mode) for each in active):
                stack.enter_context(mode())
        yield


class Engine:
    """Autograd's engine, which passes its caller's modes on to the functions that it runs."""

    def __init__(self, engine: Any) -> None:
        self.engine = engine
        self.run_backward = emulating()(engine.run_backward)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.engine, name)


def find_operator(library: Any, name: Any) -> Any:
    if not isinstance(name, str):
        return name
    packet, _, overload = name.rpartition("::")[2].partition(".")
    return getattr(getattr(getattr(torch.ops, library.ns), packet, None), overload or "default", None)


def stop_decomposition(register: Callable[..., None], library: Any, operator: Any, kernel: Any, key: str) -> None:
    """A kernel for the GPU replaces an operator's decomposition, which autograd would choose for a CPU tensor."""

    def choose(*args: Any, **keywords: Any) -> Any:
        is_on_device = any(map(on_device.has, list_tensors(args)))
        return (kernel if is_on_device else operator.decompose)(*args, **keywords)

    if operator.has_kernel_for_dispatch_key("CompositeImplicitAutograd"):
        register(library, operator, choose, key.replace("CUDA", "CPU"))


def follow_into_operators() -> None:
    register = torch.library.Library.impl

    @functools.wraps(register)
    def impl(library: Any, op_name: Any, fn: Any, dispatch_key: str = "", **keywords: Any) -> None:
        key = dispatch_key or library.dispatch_key
        is_pytorchs = key != "CUDA" and library.ns in ("aten", "prims")
        if key in KEYS and not is_pytorchs and fn is not torch.library.fallthrough_kernel:
            fn = emulating()(fn)
        register(library, op_name, fn, dispatch_key, **keywords)
        if key.endswith("CUDA") and library.ns == "aten" and (operator := find_operator(library, op_name)):
            stop_decomposition(register, library, operator, fn, key)
            if key == "CUDA":
                python_kernels.add(operator, None if keywords.get("with_keyset") else fn)

    torch.library.Library.impl = impl


def follow_into_saved_tensor_hooks() -> None:
    push = torch._C._autograd._push_saved_tensors_default_hooks
    torch._C._autograd._push_saved_tensors_default_hooks = lambda *hooks: push(*map(emulating(), hooks))


def install() -> None:
    for mode in MAIN_THREADS_MODES:
        mode.__enter__()
    threading.Thread._bootstrap_inner = emulating()(threading.Thread._bootstrap_inner)  # type: ignore[attr-defined]
    torch.autograd.Variable._execution_engine = Engine(torch.autograd.Variable._execution_engine)
    follow_into_operators()
    follow_into_saved_tensor_hooks()
