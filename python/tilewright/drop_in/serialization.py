"""Keeps a tensor on the GPU in a file of `torch.save`, and on its way to another process."""

from collections.abc import Callable
from multiprocessing.reduction import ForkingPickler
from typing import Any

import torch

from . import missing_results
from .storages import on_device


def tag_storage(storage: Any) -> str | None:
    missing_results.check_use([storage])
    return "cuda:0" if id(storage) in on_device.storages else None


def restore_storage(storage: Any, location: str) -> Any:
    if not location.startswith("cuda"):
        return None
    on_device.add_storage(storage)
    return storage


def receive_storage(rebuild: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return restore_storage(rebuild(*arguments), "cuda")


def share_storage(storage: Any) -> Any:
    reduced = torch.multiprocessing.reductions.reduce_storage(storage)
    return (receive_storage, reduced) if tag_storage(storage) else reduced


def install() -> None:
    torch.serialization.register_package(0, tag_storage, restore_storage)
    ForkingPickler.register(torch.UntypedStorage, share_storage)
