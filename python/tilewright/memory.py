"""The host memory that kernels run on."""

import gc
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from .arguments import Pointer, locate, unwrap


class HostMemory:
    """That of a program which uses CPU tensors. drop_in/launches.py replaces it for one that expects a GPU."""

    # Whether a later use of a result that a benchmark left out would be noticed.
    tracks_missing_results = False
    # Whether a launch on CPU tensors may leave out all the methods below.
    is_plain = True

    def as_it_is(self) -> AbstractContextManager[object]:
        """Inside, tensors tell where they really are."""
        return nullcontext()

    def list_storages(self) -> list[Any]:
        """All that a stored address may lead to. Python does not keep track of NumPy's arrays."""
        torch = sys.modules.get("torch")
        if torch is None:
            return []
        plain = (torch.Tensor, torch.nn.Parameter)
        tensors = [each for each in gc.get_objects() if type(each) in plain]
        return [each.untyped_storage() for each in tensors if each.is_cpu and has_data(each) and each.numel()]

    def locate(self, values: Sequence[Any]) -> list[Pointer]:
        """Also finds the storage around an address that comes without one, as from a library's own tensor class."""
        pointers = [locate(value) for value in values]
        bare = [index for index, pointer in enumerate(pointers) if is_bare(pointer, values[index])]
        storages = self.list_storages() if bare else []
        for index in bare:
            pointers[index] = add_storage(pointers[index], storages)
        return pointers

    def check_arguments(self, values: Sequence[Any], pointers: Sequence[int]) -> None:
        for index in pointers:
            if not getattr(tensor := unwrap(values[index]), "is_cpu", True):
                raise ValueError(
                    f"a tensor is on {tensor.device}, but this machine has no GPU that runs the target's code; "
                    "pass tensors in CPU memory"
                )

    def is_recording(self) -> bool:
        return False

    def record(self, launch: Callable[[list[Any]], None], values: list[Any], reachable: list[Any]) -> None:
        """Called before each launch, for a graph that is being captured. Stored addresses lead to `reachable`."""

    def note_launch(self, identity: object, inputs: Sequence[Any], outputs: Sequence[Any], *, was_run: bool) -> None:
        """Called after each launch, also one that a benchmark only estimated. A repeated one has an equal identity."""


def is_bare(pointer: Pointer, value: Any) -> bool:
    return bool(pointer.address) and not pointer.memory_bytes and not hasattr(value, "__array_interface__")


def add_storage(pointer: Pointer, storages: Sequence[Any]) -> Pointer:
    for storage in storages:
        if 0 <= pointer.address - storage.data_ptr() < storage.nbytes():
            return Pointer(pointer.address, storage.data_ptr(), storage.nbytes())
    return pointer


def has_data(tensor: Any) -> bool:
    """False for a sparse tensor, and for the wrappers that PyTorch's transformations make."""
    torch = sys.modules["torch"]
    return bool(torch._C._has_storage(tensor)) and not (
        torch._is_functional_tensor(tensor) or torch._C._functorch.is_functorch_wrapped_tensor(tensor)
    )


current = HostMemory()
