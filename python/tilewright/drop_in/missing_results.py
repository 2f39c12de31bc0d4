"""What a launch in `do_bench` would have written, had it run whole. Only the benchmark itself may read that."""

from collections.abc import Iterable
from typing import Any
from weakref import WeakKeyDictionary

import torch

from .. import benchmark
from ..errors import LaunchError
from .storages import get_storage

aten = torch.ops.aten
# These do not read what their first argument holds.
OVERWRITING = {aten.zero_, aten.fill_, aten.copy_, aten.normal_, aten.uniform_, aten.random_}

# For each such storage, the identity of the launch that would complete it, if one would.
incomplete = WeakKeyDictionary[Any, object]()


def list_storages(tensors: Iterable[Any]) -> list[Any]:
    return [storage for storage in map(get_storage, tensors) if storage is not None]


def check_use(storages: Iterable[Any]) -> bool:
    """Whether one is incomplete, which is an error outside a benchmark."""
    is_incomplete = any(storage in incomplete for storage in storages)
    measurement = benchmark.current()
    if is_incomplete and (not measurement or measurement.purpose is benchmark.Purpose.PROFILE):
        raise LaunchError(
            "this tensor comes from a launch in do_bench, of which the emulator ran only a sample; "
            "repeat that launch outside the benchmark, or use a new tensor"
        )
    return is_incomplete


def note_launch(identity: object, inputs: Iterable[Any], outputs: Iterable[Any], *, was_run: bool) -> None:
    """Another launch may write only a part of an output, or read it, so that completes nothing."""
    is_right = not check_use(list_storages(inputs)) and was_run
    written = list_storages(outputs)
    if is_right and all(incomplete.get(storage, identity) == identity for storage in written):
        for storage in written:
            incomplete.pop(storage, None)
    else:
        incomplete.update({storage: identity for storage in written if not is_right or storage not in incomplete})


def note_operator(operator: Any, inputs: list[Any], outputs: list[Any]) -> None:
    name = operator.overloadpacket.__name__
    if operator.is_view or name.endswith("_like") or name.startswith("new_"):
        return
    overwrites = operator.overloadpacket in OVERWRITING
    if check_use(list_storages(inputs[1:] if overwrites else inputs)):
        incomplete.update(dict.fromkeys(list_storages(outputs)))
    elif overwrites and (storage := get_storage(inputs[0])) is not None and inputs[0].nbytes == storage.nbytes():
        incomplete.pop(storage, None)
