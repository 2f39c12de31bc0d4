"""The emulated GPU's memory. Its tensors are ordinary CPU tensors whose storages are listed here."""

import weakref
from typing import Any

import torch

from ..memory import has_data


class StorageSet:
    """Holds storages for as long as they live."""

    def __init__(self) -> None:
        self.storages = weakref.WeakValueDictionary[int, Any]()

    def __bool__(self) -> bool:
        return bool(self.storages)

    def has(self, tensor: Any) -> bool:
        return id(get_storage(tensor)) in self.storages

    def add(self, tensor: Any) -> None:
        if (storage := get_storage(tensor)) is not None and id(storage) not in self.storages:
            self.add_storage(storage)

    def add_storage(self, storage: Any) -> None:
        self.storages[id(storage)] = storage

    def discard(self, tensor: Any) -> None:
        self.storages.pop(id(get_storage(tensor)), None)

    def list(self) -> list[Any]:
        return [storage for reference in self.storages.valuerefs() if (storage := reference()) is not None]


class DeviceStorages(StorageSet):
    """Also counts their bytes, as they were when each was added."""

    allocated = peak = 0

    def add_storage(self, storage: Any) -> None:
        super().add_storage(storage)
        self.count(size := storage.nbytes())
        weakref.finalize(storage, self.count, -size)

    def count(self, size: int) -> None:
        self.allocated += size
        self.peak = max(self.peak, self.allocated)

    def reset_peak(self, device: Any = None) -> None:
        self.peak = self.allocated


def get_storage(tensor: Any) -> Any:
    """None unless it is a tensor with memory of its own on the CPU."""
    with torch._C.DisableTorchFunction():
        if not isinstance(tensor, torch.Tensor) or not tensor.is_cpu or not has_data(tensor):
            return None
        return tensor.untyped_storage()


def has_memory(storage: Any) -> bool:
    try:
        return bool(storage.data_ptr())
    except RuntimeError:
        return False


on_device = DeviceStorages()
pinned = StorageSet()
