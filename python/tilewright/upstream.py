"""Launches the code objects of Triton's own AMD backend."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from triton.runtime import _allocation
from triton.runtime.cache import get_cache_manager
from triton.tools.tensor_descriptor import TensorDescriptor

from . import _native, descriptors
from .errors import CompileError, LaunchError, notify
from .launcher import Grid, Launcher
from .parameter import Parameter

NULL_ACCESS = re.compile(r"at address 0x[0-9a-f]{1,2} ")
# Triton 3.7 added one to the padding.
FLAGS = ("padding", "round_f32_to_tf32") if hasattr(TensorDescriptor, "round_f32_to_tf32") else ("padding",)


def describe_descriptor(name: str, kind: str) -> Iterator[Parameter]:
    """Its shape and strides come twice: as the descriptor itself, and as its attributes."""
    base, *sizes = descriptors.describe(name, kind)
    yield base
    yield from (size._replace(kind="i64") for size in sizes)
    yield from (Parameter(f"{name}.{flag}", "i1") for flag in FLAGS)
    yield from sizes


def flatten_descriptor(descriptor: Any) -> list[Any]:
    base, *sizes = descriptors.flatten(descriptor)
    flags = [descriptor.padding == "nan", *(getattr(descriptor, flag) for flag in FLAGS[1:])]
    return [base, *sizes, *flags, *sizes]


class UpstreamLauncher(Launcher):
    describe_descriptor = staticmethod(describe_descriptor)
    flatten_descriptor = staticmethod(flatten_descriptor)
    warn = staticmethod(notify)

    def __init__(self, source: Any, metadata: Any) -> None:
        self.scratch_bytes = getattr(metadata, "global_scratch_size", 0)
        self.run_options = (f"dynamic_lds={metadata.shared}",)
        super().__init__(source, metadata)

    def describe_binary(self) -> tuple[str, str, list[int]]:
        if self.scratch_bytes:
            self.pointers.append(len(self.parameters))
            self.parameters.append(Parameter("the global scratch memory", "*i8"))
            self.positions.append(len(self.parameters))
        kinds = [{"u1": "i1"}.get(each.kind, each.kind) for each in self.parameters]
        signature = ",".join("*i8" if kind.startswith("*") else kind for kind in kinds)
        stored = get_cache_manager(self.metadata.hash).get_file(f"{self.source.name[:150]}.source")
        ir = Path(stored).read_text() if stored else str(getattr(self.source, "src", ""))
        return ir, signature, self.find_written(ir)

    def find_written(self, ir: str) -> list[int]:
        """Only our own compiler can tell, and only if the parameters are the same for both."""
        if self.is_flat and not self.scratch_bytes:
            with suppress(CompileError):
                return list(filter(_native.compile("interpreter", ir, ()).may_write, self.pointers))
        return self.pointers

    def check_descriptors(self, args: Sequence[Any]) -> None:
        """This code takes the padding at run time."""

    def launch_on_host_memory(self, grid: Grid, values: list[Any]) -> None:
        if self.scratch_bytes:
            size = grid[0] * grid[1] * grid[2] * self.scratch_bytes
            values = [*values, _allocation._allocator.get()(size, self.metadata.global_scratch_align, 0)]
        try:
            super().launch_on_host_memory(grid, values)
        except LaunchError as error:
            if not (re.search(r"tt\.(print|assert)\b", self.ir) and NULL_ACCESS.search(str(error))):
                raise
            raise LaunchError(
                f"{self.metadata.name} prints or fails an assertion. Triton's code does that through a host call of "
                "HIP, which the emulator lacks, so run it without --compiler=triton to see the text"
            ) from error
