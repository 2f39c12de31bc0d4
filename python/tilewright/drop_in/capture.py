"""The capture of a graph. It runs its work, so that each step has sound inputs, and then puts memory back."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from .storages import on_device, pinned


@contextmanager
def without_modes() -> Iterator[None]:
    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch(), torch.inference_mode():
        yield


def view_bytes(storage: Any) -> Any:
    return torch.empty(0, dtype=torch.uint8).set_(storage)


class Recording:
    def __init__(self) -> None:
        self.steps: list[Callable[[], object]] = []
        self.contents: dict[Any, Any] = {}

    def keep_contents(self, storages: Iterable[Any]) -> None:
        """Call it before a step uses them."""
        with without_modes():
            self.contents |= {each: view_bytes(each).clone() for each in storages if each not in self.contents}

    def restore_contents(self) -> None:
        with without_modes():
            for storage, before in self.contents.items():
                # What has not changed may be read-only.
                if not torch.equal(view := view_bytes(storage)[: len(before)], before):
                    view.copy_(before)
        self.contents.clear()


class Thread(threading.local):
    recording: Recording | None = None


thread = Thread()


def current() -> Recording | None:
    return thread.recording


def freeze(values: Any, *, copies_host: bool) -> Any:
    """A graph holds addresses and the CPU's scalars, whatever later becomes of the tensors that gave them."""

    def freeze_tensor(tensor: Any) -> Any:
        is_reachable = on_device.has(tensor) or pinned.has(tensor)
        return tensor.clone() if copies_host and not is_reachable else tensor.detach()

    with without_modes():
        return tree_map_only(torch.Tensor, freeze_tensor, values)
