"""Saves a launch in the form that `tilewright run` takes."""

import ctypes
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from . import declarations
from .arguments import Pointer

Entry = dict[str, Any]

_folder_numbers: defaultdict[tuple[Path, str], Iterator[int]] = defaultdict(itertools.count)


@dataclass
class Allocation:
    begin: int
    end: int
    # The entries that point into it, with their addresses, in the kernel's order.
    users: list[tuple[Entry, int]]


def stored_dtype(pointer_type: str) -> np.dtype[Any]:
    element = pointer_type.lstrip("*")
    if element.startswith("fp8"):
        return np.dtype("uint8")
    special = {"i1": "bool", "bf16": "uint16"}
    return np.dtype(special.get(element) or element.replace("i", "int").replace("fp", "float"))


def find_allocations(entries: list[Entry], values: list[Any]) -> list[Allocation]:
    allocations: list[Allocation] = []
    pointers = [(entry, value) for entry, value in zip(entries, values, strict=True) if isinstance(value, Pointer)]
    for entry, pointer in sorted(pointers, key=lambda pair: pair[1].memory):
        if not allocations or pointer.memory >= allocations[-1].end:
            allocations.append(Allocation(pointer.memory, pointer.memory, []))
        allocations[-1].end = max(allocations[-1].end, pointer.memory + pointer.memory_bytes)
        allocations[-1].users.append((entry, pointer.address))
    for allocation in allocations:
        allocation.users.sort(key=lambda user: entries.index(user[0]))
    return allocations


def claim_name(wanted: str, taken: set[str]) -> str:
    name = re.sub(r"\W", "_", wanted)
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def save_allocation(allocation: Allocation, folder: Path, taken: set[str]) -> Entry | None:
    """A launch file's buffer starts at the first argument that uses it. If none does, this returns a new one."""
    (owner, address), start = allocation.users[0], allocation.begin // 16 * 16
    content = bytes(allocation.begin - start) + ctypes.string_at(allocation.begin, allocation.end - allocation.begin)
    needs_owner = address != start or len(content) % stored_dtype(owner["type"]).itemsize != 0
    if needs_owner:
        owner = {"name": claim_name(f"{owner['name']}_storage", taken), "type": "*i8"}
    owner["data"] = f"{owner['name']}.npy"
    np.save(folder / owner["data"], np.frombuffer(content, stored_dtype(owner["type"])))
    for entry, address in allocation.users:
        if entry is not owner:
            entry |= {"same_as": owner["name"], "offset": (address - start) // stored_dtype(entry["type"]).itemsize}
    return owner if needs_owner else None


def describe(name: str, kind: str, value: Any) -> Entry:
    entry = {"name": name, "type": kind}
    if isinstance(value, Pointer):
        if value.address % stored_dtype(kind).itemsize:
            raise ValueError(f"cannot save the launch: '{name}' is not aligned to its element type")
        return entry
    if not kind.startswith("i"):
        return entry | {"value": float(value)}
    if kind == "i1":
        return entry | {"value": bool(value)}
    # IR does not tell unsigned from signed.
    half = 1 << (int(kind[1:]) - 1)
    return entry | {"value": (int(value) + half) % (2 * half) - half}


def make_folder(root: Path, kernel: str) -> Path:
    folders = (root / f"{kernel}-{number}" for number in _folder_numbers[root, kernel])
    folder = next(path for path in folders if not path.exists())
    folder.mkdir(parents=True)
    return folder


def save(root: Path, metadata: Any, grid: list[int], names: list[str], values: list[Any]) -> None:
    """Call it before the launch, while the buffers still hold its inputs."""
    kinds = [parameter.partition(":")[0] for parameter in metadata.signature.split(",") if parameter]
    taken: set[str] = set()
    entries = list(map(describe, [claim_name(name, taken) for name in names], kinds, values))
    folder = make_folder(root, metadata.name)
    owners = [owner for each in find_allocations(entries, values) if (owner := save_allocation(each, folder, taken))]

    # The kernel takes the new owners first, and ignores them.
    unused = "".join(f"%storage.{number}: !tt.ptr<i8>, " for number in range(len(owners)))
    (folder / "kernel.ttir").write_text(re.sub(r"(tt\.func public @[^(]+\()", rf"\1{unused}", metadata.ttir, count=1))
    options = {name: getattr(metadata, name) for name in declarations.kernel_options(metadata.arch)}
    launch = {"source": "kernel.ttir", "kernel": metadata.name, "grid": grid, "options": options}
    (folder / "launch.json").write_text(json.dumps(launch | {"args": owners + entries}, indent=2) + "\n")
