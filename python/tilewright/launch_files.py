"""Saves a launch in the form that `tilewright run` takes."""

import ast
import itertools
import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import triton.language as tl

from . import declarations
from .errors import notify
from .saved_buffers import Entry, SavedBuffer, find_buffers
from .settings import Saving

if TYPE_CHECKING:
    from .launcher import Launcher

_folder_numbers: defaultdict[tuple[Path, str], Iterator[int]] = defaultdict(itertools.count)


class NeedsIRError(Exception):
    """A launch file cannot say this about a kernel in Python."""


def claim_name(wanted: str, taken: set[str]) -> str:
    name = re.sub(r"\W", "_", wanted)
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def describe_scalar(kind: str, value: Any) -> bool | int | float:
    if kind[0] not in "iu":
        return float(value)
    if kind == "i1":
        return bool(value)
    count = 1 << int(kind[1:])
    least = 0 if kind[0] == "u" else -count // 2
    return (int(value) - least) % count + least


def describe_arguments(launcher: "Launcher", kinds: list[str], values: list[Any]) -> list[Entry]:
    taken: set[str] = set()
    entries = []
    for parameter, kind, value in zip(launcher.parameters, kinds, values, strict=True):
        entry: Entry = {"name": claim_name(parameter.name, taken), "type": kind}
        entries.append(entry if kind.startswith("*") else entry | {"value": describe_scalar(kind, value)})
    return entries


def spell(kind: str) -> str:
    """From Triton's spelling of a type to that of a launch file."""
    return re.sub(r"u1$", "i1", kind.replace("*k", "*"))


def describe_constant(name: str, value: Any) -> Any:
    value = value.value if isinstance(value, tl.constexpr) else value
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value) in (tuple, tl.tuple):
        return [describe_constant(name, item) for item in value]
    if type(value) is tl.dtype:
        return {"dtype": value.name}
    raise NeedsIRError(f"the constant {name} is a {type(value).__name__}")


def is_changed_at_run_time(name: str, value: Any, path: str) -> bool:
    """Whether running the file's top level might give the global another value."""
    given = []
    for node in ast.walk(ast.parse(Path(path).read_bytes())):
        match node:
            case ast.Global(names) if name in names:
                return True
            case ast.Assign([ast.Name(target)], source) | ast.AnnAssign(ast.Name(target), _, source) if target == name:
                given.append(source)
    match given:
        case [ast.Call(function, [ast.Constant(literal)])] if ast.unparse(function).endswith("constexpr"):
            return bool(literal != value)
    return len(given) > 1


def describe_in_python(launcher: "Launcher", values: list[Any], folder: Path) -> tuple[Entry, list[SavedBuffer]]:
    source = launcher.source
    function = getattr(getattr(source, "fn", None), "fn", None)
    if function is None or "." in function.__qualname__ or not function.__code__.co_filename.endswith(".py"):
        raise NeedsIRError("the kernel is not at the top level of a Python file")
    if not launcher.is_flat or any("e4b15" in kind for kind in launcher.kinds):
        raise NeedsIRError("it takes a tuple, a descriptor or fp8e4b15")
    for (name, _), (value, scope) in source.fn.used_global_vals.items():
        if isinstance(value, tl.constexpr) and is_changed_at_run_time(name, value.value, scope["__file__"]):
            raise NeedsIRError(f"the program may have changed the global {name}")
    names = list(source.signature)
    constants = {names[index]: describe_constant(names[index], value) for (index,), value in source.constants.items()}
    entries = describe_arguments(launcher, [spell(each.kind) for each in launcher.parameters], values)
    for entry, position in zip(entries, launcher.positions, strict=True):
        entry |= {name.removeprefix("tt."): number for name, number in source.attrs.get((position,), ())}
    buffers = find_buffers(entries, values, launcher.written)
    if not all(buffer.suits_first_user() for buffer in buffers):
        raise NeedsIRError("its views of one storage are no whole number of elements apart")
    path = os.path.relpath(Path(function.__code__.co_filename).resolve(), folder.resolve())
    return {"source": path, "kernel": function.__name__, "constants": constants, "args": entries}, buffers


def describe_in_ir(launcher: "Launcher", values: list[Any], folder: Path) -> tuple[Entry, list[SavedBuffer]]:
    # IR does not tell unsigned from signed, and has fp8e4b15 as bytes.
    kinds = [re.sub(r"u(?=\d)", "i", spell(each.kind)).replace("fp8e4b15", "i8") for each in launcher.parameters]
    entries = describe_arguments(launcher, kinds, values)
    buffers = find_buffers(entries, values, launcher.written)
    taken = {entry["name"] for entry in entries}
    owners = [
        buffer.add_owner(claim_name(f"{buffer.users[0].entry['name']}_storage", taken))
        for buffer in buffers
        if not buffer.suits_first_user()
    ]
    # The kernel takes the new owners first, and ignores them.
    unused = "".join(f"%storage.{number}: !tt.ptr<i8>, " for number in range(len(owners)))
    (folder / "kernel.ttir").write_text(re.sub(r"(tt\.func public @[^(]+\()", rf"\1{unused}", launcher.ir, count=1))
    return {"source": "kernel.ttir", "kernel": launcher.metadata.name, "args": owners + entries}, buffers


def make_folder(root: Path, kernel: str) -> Path:
    folders = (root / f"{kernel[:200]}-{number}" for number in _folder_numbers[root, kernel])
    folder = next(path for path in folders if not path.exists())
    folder.mkdir(parents=True)
    return folder


def describe(saving: Saving, launcher: "Launcher", values: list[Any], folder: Path) -> tuple[Entry, list[SavedBuffer]]:
    if saving.source == "python":
        try:
            return describe_in_python(launcher, values, folder)
        except NeedsIRError as reason:
            notify(f"launches of {launcher.metadata.name} are saved as IR, because {reason}")
    return describe_in_ir(launcher, values, folder)


def save(saving: Saving, launcher: "Launcher", grid: tuple[int, int, int], values: list[Any]) -> None:
    """Call it before the launch, while the buffers still hold its inputs."""
    metadata = launcher.metadata
    if "tt.int_to_ptr" in launcher.ir:
        notify(f"a saved launch of {metadata.name} lacks any memory that only a stored address leads to")
    folder = make_folder(saving.folder, metadata.name)
    try:
        launch, buffers = describe(saving, launcher, values, folder)
    except ValueError:
        folder.rmdir()
        raise
    for buffer in buffers:
        buffer.save(folder)
    names = [name for name in declarations.kernel_options(launcher.target) if hasattr(metadata, name)]
    options = {name: getattr(metadata, name) for name in names}
    launch |= {"grid": list(map(int, grid)), "options": options, "args": launch.pop("args")}
    (folder / "launch.json").write_text(json.dumps(launch, indent=2) + "\n")
