"""The emulated GPU's memory, as a kernel's launcher sees it."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from .. import declarations, settings
from ..arguments import unwrap
from ..memory import HostMemory
from . import capture, missing_results
from .storages import has_memory, on_device, pinned


def reaches_all_memory() -> bool:
    return bool(declarations.properties(settings.current().target)["backend"] == "cpu")


class EmulatedMemory(HostMemory):
    tracks_missing_results = True
    is_plain = False

    def as_it_is(self) -> Any:
        return torch._C.DisableTorchFunction()

    def list_storages(self) -> list[Any]:
        if reaches_all_memory():
            return super().list_storages()
        # A tensor that only stands for another, as in tracing, has a storage with no memory.
        return [each for each in on_device.list() + pinned.list() if each.device.type == "cpu" and has_memory(each)]

    def check_arguments(self, values: Sequence[Any], pointers: Sequence[int]) -> None:
        """A GPU cannot reach a CPU tensor, so a test must not pass with one. Triton raises this type too."""
        for index in () if reaches_all_memory() else pointers:
            tensor = unwrap(values[index])
            is_tensor = isinstance(tensor, torch.Tensor)
            if is_tensor and tensor.numel() and not (on_device.has(tensor) or pinned.has(tensor)):
                raise ValueError(f"argument {index + 1} of the launch is a CPU tensor, which a GPU cannot reach")

    def is_recording(self) -> bool:
        return capture.current() is not None

    def record(self, launch: Callable[[list[Any]], None], values: list[Any], reachable: list[Any]) -> None:
        if recording := capture.current():
            has_wrappers = any(hasattr(each, "data_ptr") and not isinstance(each, torch.Tensor) for each in values)
            recording.keep_contents(self.list_storages() if has_wrappers else reachable)
            recording.keep_contents(missing_results.list_storages(values))
            recording.steps.append(functools.partial(launch, capture.freeze(values, copies_host=False)))

    def note_launch(self, identity: object, inputs: Sequence[Any], outputs: Sequence[Any], *, was_run: bool) -> None:
        if missing_results.incomplete or not was_run:
            missing_results.note_launch(identity, map(unwrap, inputs), map(unwrap, outputs), was_run=was_run)
