"""From the objects that a program passes to the flat list of values that a kernel takes."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import triton.runtime.jit
from triton.tools.tensor_descriptor import TensorDescriptor

from . import _native, descriptors
from .parameter import Parameter

NEEDS_OUR_HELP = (np.ndarray, tuple, TensorDescriptor)


class Pointer(NamedTuple):
    address: int
    # The allocation around it, which targets that cannot work in place must copy.
    memory: int
    memory_bytes: int
    is_read_only: bool = False


def flatten_kinds(
    name: str, kind: str | tuple[Any, ...], describe_descriptor: Callable[[str, str], Iterator[Parameter]]
) -> Iterator[Parameter]:
    """Yields each run-time parameter in one of the kernel's."""
    if isinstance(kind, tuple):
        for index, item in enumerate(kind):
            yield from flatten_kinds(f"{name}[{index}]", item, describe_descriptor)
    elif kind.startswith("tensordesc"):
        yield from describe_descriptor(name, kind)
    elif kind != "constexpr":
        yield Parameter(name, kind)


def flatten_values(
    kind: str | tuple[Any, ...], value: Any, flatten_descriptor: Callable[[Any], Sequence[Any]]
) -> Iterator[Any]:
    """Yields the value of each of those."""
    if isinstance(kind, tuple):
        for item_kind, item in zip(kind, value, strict=True):
            yield from flatten_values(item_kind, item, flatten_descriptor)
    elif kind.startswith("tensordesc"):
        yield from flatten_descriptor(value)
    elif kind != "constexpr":
        yield value


def unwrap(value: Any) -> Any:
    """The tensor inside what `triton.reinterpret` gives."""
    while isinstance(value, triton.runtime.jit.TensorWrapper):
        value = value.base
    return value


def address_of(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.ctypes.data
    if value is None or isinstance(value, int):
        return value or 0
    address: int = value.data_ptr()
    return address


def locate_array(array: np.ndarray[Any, Any]) -> tuple[int, int]:
    while isinstance(array.base, np.ndarray):
        array = array.base
    reaches = [stride * (size - 1) for stride, size in zip(array.strides, array.shape, strict=True)]
    if not array.size:
        return array.ctypes.data, 0
    return array.ctypes.data + sum(min(reach, 0) for reach in reaches), sum(map(abs, reaches)) + array.itemsize


def find_storage(value: Any) -> Any:
    """None for an object that only imitates a tensor, and cannot tell the size of its memory."""
    storage = value.untyped_storage() if hasattr(value, "untyped_storage") else None
    return storage if hasattr(storage, "nbytes") else None


def locate(value: Any) -> Pointer:
    """A kernel may reach all of a view's storage. A bare address comes with none."""
    address = address_of(value)
    value = unwrap(value)
    if isinstance(value, np.ndarray):
        return Pointer(address, *locate_array(value))
    if address and (storage := find_storage(value)) is not None:
        return Pointer(address, storage.data_ptr(), storage.nbytes())
    return Pointer(address, address, getattr(value, "nbytes", 0) if address else 0)


def locate_storage(storage: Any) -> Pointer:
    address = storage.data_ptr()
    return Pointer(address, address, storage.nbytes(), _native.is_write_protected(address))


def is_read_only(value: Any) -> bool:
    """A tensor has no such flag, though it may wrap a file that is mapped for reading."""
    if isinstance(value, np.ndarray):
        return not value.flags.writeable
    return hasattr(value, "data_ptr") and (address := value.data_ptr()) != 0 and _native.is_write_protected(address)


def is_under_2_gib(value: Any) -> bool:
    """`ptr_range` is how Triton's stand-ins for tensors give their size."""
    if (storage := find_storage(value)) is not None:
        return bool(storage.nbytes() < 1 << 31)
    if hasattr(value, "ptr_range"):
        return bool(value.ptr_range() < 1 << 31)
    return 0 < locate(value).memory_bytes < 1 << 31


@functools.cache
def name_dtype(dtype: np.dtype[Any]) -> str:
    if not dtype.isnative:
        raise ValueError(f"a kernel cannot read the byte order of {dtype}; convert the array to {dtype.name}")
    return dtype.name


class ArrayAsTensor:
    """What Triton needs to know of a NumPy array to specialize a kernel for it."""

    def __init__(self, array: np.ndarray[Any, Any]) -> None:
        self.array, self.dtype = array, name_dtype(array.dtype)

    def data_ptr(self) -> int:
        return self.array.ctypes.data

    def ptr_range(self) -> int:
        return locate_array(self.array)[1]


class ArrayWithTensorMethods(np.ndarray[Any, Any]):
    """What Triton's autotuner needs to reset and restore an argument."""

    def zero_(self) -> None:
        self.fill(0)

    def clone(self) -> np.ndarray[Any, Any]:
        return self.copy()

    def copy_(self, source: np.ndarray[Any, Any]) -> None:
        np.copyto(self, source)


def add_tensor_methods(value: Any) -> Any:
    return value.view(ArrayWithTensorMethods) if isinstance(value, np.ndarray) else value


def disguise_arrays(value: Any) -> Any:
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(disguise_arrays, value))
    return ArrayAsTensor(value) if isinstance(value, np.ndarray) else value


@functools.cache
def extend_specialization() -> None:
    """Triton refuses an array before any backend sees it, asks none about a descriptor, and has no hook for that."""
    specialize = triton.runtime.jit.native_specialize_impl

    def specialize_more(backend: Any, value: Any, is_const: bool, by_value: bool, by_alignment: bool) -> Any:
        kind, key = specialize(backend, disguise_arrays(value), is_const, by_value, by_alignment)
        return kind, descriptors.add_keys(value, key)

    triton.runtime.jit.native_specialize_impl = _native.make_specializer(specialize, NEEDS_OUR_HELP, specialize_more)
