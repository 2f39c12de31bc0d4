"""What Triton calls for each launch of a compiled kernel, on host memory."""

import functools
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from . import _native, benchmark, descriptors, launch_files, memory, settings
from .arguments import address_of, flatten_kinds, flatten_values, is_read_only, locate_storage
from .benchmark import Purpose
from .errors import LaunchError, notify
from .parameter import Parameter

Hook = Callable[[object], None] | None
Grid = tuple[int, int, int]

# IR that turns numbers into pointers or pointers into numbers, or that reads pointers from memory.
USES_ADDRESSES = re.compile(r"tt\.int_to_ptr|tt\.ptr_to_int|!tt\.ptr<!tt\.ptr")
# About a second in an emulator.
MOST_INSTRUCTIONS_IN_BENCHMARK = 3_000_000

# Triton makes a launcher and then at once loads its binary, but tells only the launcher what that is for.
newest = threading.local()


class Launcher:
    describe_descriptor = staticmethod(descriptors.describe)
    flatten_descriptor = staticmethod(descriptors.flatten)
    # For a binary from another compiler, whose broken rules of the hardware are not ours to refuse.
    warn: Callable[[str], None] | None = None
    run_options: tuple[str, ...] = ()

    def __init__(self, source: Any, metadata: Any) -> None:
        self.source, self.metadata = source, metadata
        self.kinds = list(source.signature.values())
        self.parameters: list[Parameter] = [
            each
            for name, kind in source.signature.items()
            for each in flatten_kinds(str(name), kind, self.describe_descriptor)
        ]
        self.pointers = [index for index, each in enumerate(self.parameters) if each.kind.startswith("*")]
        # Most kernels have neither tuples nor descriptors, and only their constants need dropping.
        self.is_flat = all(isinstance(kind, str) and not kind.startswith("tensordesc") for kind in self.kinds)
        kept = [index for index, kind in enumerate(self.kinds) if kind != "constexpr"]
        self.positions = kept if self.is_flat else list(range(len(self.parameters)))
        self.is_cooperative = bool(metadata.launch_cooperative_grid)
        self.target: str = metadata.arch
        self.ir, self.signature, self.written = self.describe_binary()
        self.uses_addresses = USES_ADDRESSES.search(self.ir) is not None
        if self.uses_addresses:
            self.written = self.pointers
        self.loading = Future[_native.Kernel]()
        newest.launcher = self

    def describe_binary(self) -> tuple[str, str, list[int]]:
        """The IR that it was made from, its signature for the C API, and the arguments that it may write through."""
        if not hasattr(self.metadata, "ttir"):
            raise LaunchError(
                f"{self.metadata.name} is from another compiler; on AMD, --compiler=triton runs such code"
            )
        return self.metadata.ttir, self.metadata.signature, self.metadata.written

    def load(self, binary: bytes) -> _native.Kernel:
        kernel = _native.load(self.target, self.metadata.name, self.signature, binary)
        for parameter, position in zip(self.parameters, self.positions, strict=True):
            kernel.add_parameter(parameter.name, parameter.kind, position)
        self.loading.set_result(kernel)
        return kernel

    @functools.cached_property
    def kernel(self) -> _native.Kernel:
        """Triton lets other threads call a launcher before its own thread has loaded it, which may yet fail."""
        return self.loading.result(timeout=60)

    def flatten(self, args: Sequence[Any]) -> list[Any]:
        if any(kind != "constexpr" for kind in self.kinds[len(args) :]):
            name, count = self.metadata.name, len(self.kinds)
            raise TypeError(f"{name} takes {count} arguments, its constants included, but {len(args)} were given")
        if self.is_flat:
            return [value for kind, value in zip(self.kinds, args, strict=False) if kind != "constexpr"]
        self.check_descriptors(args)
        pairs = zip(self.kinds, args, strict=False)
        return [each for kind, value in pairs for each in flatten_values(kind, value, self.flatten_descriptor)]

    def check_descriptors(self, args: Sequence[Any]) -> None:
        descriptors.check(args, getattr(self.source, "attrs", {}))

    def replace_pointers(self, values: list[Any], needs_extents: bool) -> list[Any]:
        replaced = list(values)
        protected = [index for index in self.written if is_read_only(values[index])]
        if needs_extents or protected:
            located = memory.current.locate([values[index] for index in self.pointers])
            for index, pointer in zip(self.pointers, located, strict=True):
                # An input is read-only too, or else it would excuse a write to a read-only view of its memory.
                is_output = index in self.written and index not in protected
                replaced[index] = pointer._replace(is_read_only=not is_output)
        else:
            for index in self.pointers:
                replaced[index] = address_of(values[index])
        return replaced

    def needs_results(self, instructions: float) -> bool:
        """Whether a launch in `do_bench` runs whole.

        Later work may take integers for indices or sizes, and nothing tells where stored addresses lead.
        """
        return (
            not memory.current.tracks_missing_results
            or instructions <= MOST_INSTRUCTIONS_IN_BENCHMARK
            or self.uses_addresses
            or any(self.parameters[index].kind[1:] in ("i32", "u32", "i64", "u64") for index in self.written)
        )

    @functools.cached_property
    def can_launch_directly(self) -> bool:
        return self.is_flat and self.kernel.runs_in_place and not (self.uses_addresses or self.is_cooperative)

    def launch_directly(self, x: int, y: int, z: int, args: tuple[Any, ...]) -> bool:
        """The usual launch on CPU tensors, in one native call. Returns False if this launch needs more."""
        chosen = settings.current()
        is_watched = chosen.checked or settings.saving or benchmark.profilers or benchmark.current()
        if is_watched or not (self.can_launch_directly and memory.current.is_plain):
            return False
        options = settings.select_options(chosen, self.target, for_running=True)
        return self.kernel.launch_on_cpu_tensors(x, y, z, args, options, self.written)

    def launch_on_host_memory(self, grid: Grid, values: list[Any]) -> None:
        chosen, host = settings.current(), memory.current
        is_checked = chosen.checked or not self.kernel.runs_in_place
        with host.as_it_is():
            host.check_arguments(values, self.pointers)
            if settings.saving:
                launch_files.save(settings.saving, self, grid, values)
            arguments = self.replace_pointers(values, needs_extents=is_checked)
            # The list keeps them alive until the launch ends.
            storages = host.list_storages() if self.uses_addresses and (is_checked or host.is_recording()) else []
            live = [locate_storage(each) for each in storages] if self.uses_addresses else None
        options = (*settings.select_options(chosen, self.target, for_running=True), *self.run_options)
        request = (grid, arguments, options, chosen.checked, self.is_cooperative, live, self.warn)

        runs_whole = True
        if measurement := benchmark.current():
            microseconds, instructions = self.kernel.estimate(*request)
            measurement.microseconds += microseconds
            measurement.launches += 1
            if measurement.purpose is Purpose.TRIAL:
                return
            runs_whole = measurement.purpose is Purpose.PROFILE or self.needs_results(instructions)
        host.record(functools.partial(self.launch_on_host_memory, grid), values, storages)
        if runs_whole:
            self.kernel.launch(*request)
        else:
            notify("do_bench runs only a sample of a large launch, and so does not compute its results")
        if host.tracks_missing_results:
            inputs = [values[index] for index in self.pointers if index not in self.written]
            outputs = [values[index] for index in self.written]
            host.note_launch((self, grid, arguments), inputs, outputs, was_run=runs_whole)

    def launch_and_profile(self, grid: Grid, values: list[Any], launch_metadata: object) -> None:
        if not benchmark.profilers or benchmark.current():
            self.launch_on_host_memory(grid, values)
            return
        with benchmark.measure(Purpose.PROFILE) as measurement:
            self.launch_on_host_memory(grid, values)
        for record in benchmark.profilers:
            record(launch_metadata, measurement.microseconds)

    def __call__(
        self,
        x: int,
        y: int,
        z: int,
        stream: int | None,
        function: object,
        packed_metadata: object,
        launch_metadata: object,
        enter_hook: Hook,
        exit_hook: Hook,
        *args: Any,
    ) -> None:
        # Triton passes a chain of hooks even when that is empty.
        if getattr(enter_hook, "calls", enter_hook):
            enter_hook(launch_metadata)  # type: ignore[misc]
        if len(args) < len(self.kinds) or not self.launch_directly(x, y, z, args):
            self.launch_and_profile((x, y, z), self.flatten(args), launch_metadata)
        if getattr(exit_hook, "calls", exit_hook):
            exit_hook(launch_metadata)  # type: ignore[misc]
