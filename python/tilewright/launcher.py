"""What Triton calls for each launch of a compiled kernel."""

from collections.abc import Callable, Sequence
from typing import Any

from . import _native, descriptors, launch_files, settings
from .arguments import Argument, address_of, flatten, is_read_only, locate

Hook = Callable[[object], None] | None


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self.metadata, self.attributes = metadata, getattr(source, "attrs", {})
        self.parameters = [(str(name), kind) for name, kind in source.signature.items()]
        self.pointers = [index for index, kind in enumerate(metadata.signature.split(",")) if kind.startswith("*")]
        self.kernel: _native.Kernel | None = None
        # Most kernels have neither tuples nor descriptors, and only their constants need dropping.
        self.is_flat = all(isinstance(kind, str) and not kind.startswith("tensordesc") for _, kind in self.parameters)
        self.kept = [index for index, (_, kind) in enumerate(self.parameters) if kind != "constexpr"]

    def flatten(self, args: Sequence[Any]) -> list[Argument]:
        descriptors.check(args, self.attributes)
        pairs = zip(self.parameters, args, strict=False)
        return [item for (name, kind), value in pairs for item in flatten(name, kind, value)]

    def load(self, binary: bytes, args: Sequence[Any]) -> _native.Kernel:
        kernel = _native.load(self.metadata.arch, self.metadata.name, self.metadata.signature, binary)
        arguments = self.flatten(args)
        self.names = [argument.name for argument in arguments]
        kernel.describe_arguments(self.names, [argument.kind for argument in arguments])
        self.runs_in_place = kernel.runs_in_place
        # Last, since another thread takes it to mean that all is ready.
        self.kernel = kernel
        return kernel

    def replace_pointers(self, values: list[Any], needs_copies: bool) -> None:
        protected = [index for index in self.metadata.written if is_read_only(values[index])]
        if not needs_copies and not protected:
            for index in self.pointers:
                values[index] = address_of(values[index])
            return
        for index in self.pointers:
            # An input is read-only too, or else it would excuse a write to a read-only view of its memory.
            is_output = index in self.metadata.written and index not in protected
            values[index] = locate(values[index])._replace(is_read_only=not is_output)

    def __call__(
        self,
        x: int,
        y: int,
        z: int,
        stream: object,
        binary: bytes,
        packed_metadata: object,
        launch_metadata: object,
        enter_hook: Hook,
        exit_hook: Hook,
        *args: Any,
    ) -> None:
        if x < 0 or y < 0 or z < 0:
            raise ValueError(f"a grid cannot be negative, but this one is {(x, y, z)}")
        kernel, chosen, save_folder = self.kernel or self.load(binary, args), settings.current(), settings.save_folder
        values = [args[index] for index in self.kept] if self.is_flat else [item.value for item in self.flatten(args)]
        if save_folder:
            located = [locate(value) if index in self.pointers else value for index, value in enumerate(values)]
            launch_files.save(save_folder, self.metadata, [int(x), int(y), int(z)], self.names, located)
        self.replace_pointers(values, needs_copies=chosen.checked or not self.runs_in_place)

        if enter_hook is not None:
            enter_hook(launch_metadata)
        options = settings.select_options(chosen, self.metadata.arch, for_running=True)
        kernel.launch(x, y, z, values, options, chosen.checked, bool(self.metadata.launch_cooperative_grid))
        if exit_hook is not None:
            exit_hook(launch_metadata)
