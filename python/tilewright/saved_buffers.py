"""The buffers of a saved launch. Arguments whose memory overlaps share one, so that they alias as they did."""

import ctypes
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from . import memory
from .arguments import Pointer, unwrap

# An item of a launch file.
Entry = dict[str, Any]

# A launch file's buffers start at a multiple of this, and Triton promises it of any pointer that has it.
ALIGNMENT = 16


def stored_dtype(pointer_type: str) -> np.dtype[Any]:
    element = pointer_type.lstrip("*")
    if element.startswith("fp8"):
        return np.dtype("uint8")
    special = {"i1": "bool", "bf16": "uint16"}
    return np.dtype(special.get(element) or element.replace("i", "int").replace("u", "uint").replace("fp", "float"))


@dataclass
class User:
    entry: Entry
    pointer: Pointer
    value: Any = None
    is_written: bool = False

    @property
    def width(self) -> int:
        return stored_dtype(self.entry["type"]).itemsize

    def is_aligned_from(self, start: int) -> bool:
        address = self.pointer.address
        return (address - start) % (self.width if address % ALIGNMENT else ALIGNMENT) == 0

    def read_memory(self) -> bytes:
        tensor = unwrap(self.value)
        if getattr(tensor, "is_cuda", False):
            storage = tensor.untyped_storage().cpu()
            return ctypes.string_at(storage.data_ptr(), storage.nbytes())
        return bytes((ctypes.c_char * self.pointer.memory_bytes).from_address(self.pointer.memory))


@dataclass
class SavedBuffer:
    # In the kernel's order. The first one names the file.
    users: list[User]

    @property
    def end(self) -> int:
        return max(user.pointer.memory + user.pointer.memory_bytes for user in self.users)

    def find_start(self) -> int | None:
        """Where the saved bytes begin, so that each user is aligned. Weights in a mapped file often are not."""
        begin = min(user.pointer.memory for user in self.users)
        starts = (begin - padding for padding in range(ALIGNMENT))
        return next((start for start in starts if all(user.is_aligned_from(start) for user in self.users)), None)

    def suits_first_user(self) -> bool:
        """The others are counted from the first, each in its own elements."""
        first = self.users[0].pointer.address
        return all((user.pointer.address - first) % user.width == 0 for user in self.users)

    def add_owner(self, name: str) -> Entry:
        """Returns a new argument, which points to the start."""
        start = self.find_start() or 0
        self.users.insert(0, User({"name": name, "type": "*i8"}, Pointer(start, start, 0)))
        return self.users[0].entry

    def save(self, folder: Path) -> None:
        first, *others = self.users
        start = self.find_start() or 0
        content = bytearray(self.end - start + (start - self.end) % first.width)
        for user in self.users:
            offset = user.pointer.memory - start
            content[offset : offset + user.pointer.memory_bytes] = user.read_memory()
        first.entry["data"] = f"{first.entry['name']}.npy"
        np.save(folder / first.entry["data"], np.frombuffer(content, stored_dtype(first.entry["type"])))
        if first.pointer.address != start:
            first.entry["offset"] = (first.pointer.address - start) // first.width
        for user in others:
            distance = user.pointer.address - first.pointer.address
            user.entry |= {"same_as": first.entry["name"], "offset": distance // user.width}


def align(buffer: SavedBuffer) -> list[SavedBuffer]:
    if buffer.find_start() is not None:
        return [buffer]
    # Arguments that are only read need not share.
    if not any(user.is_written for user in buffer.users):
        return [SavedBuffer([user]) for user in buffer.users]
    names = " and ".join(f"'{user.entry['name']}'" for user in buffer.users)
    raise ValueError(f"cannot save the launch: {names} share memory, and cannot all be aligned to their types")


def find_buffers(entries: list[Entry], values: list[Any], written: Collection[int]) -> list[SavedBuffer]:
    indices = [index for index, entry in enumerate(entries) if entry["type"].startswith("*")]
    pointers = memory.current.locate([values[index] for index in indices])
    users = [
        User(entries[index], pointer, values[index], index in written)
        for index, pointer in zip(indices, pointers, strict=True)
    ]
    buffers: list[SavedBuffer] = []
    for user in sorted(users, key=lambda each: each.pointer.memory):
        if not buffers or user.pointer.memory >= buffers[-1].end:
            buffers.append(SavedBuffer([]))
        buffers[-1].users.append(user)
    for buffer in buffers:
        buffer.users.sort(key=lambda user: entries.index(user.entry))
    return [aligned for buffer in buffers for aligned in align(buffer)]
