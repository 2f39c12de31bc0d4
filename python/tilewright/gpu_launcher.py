"""What Triton calls for each launch on a real GPU."""

from typing import Any

import triton

from . import _native, launch_files, settings
from .arguments import address_of, unwrap
from .launcher import Grid, Hook, Launcher


def get_device_address(value: Any, position: int) -> int:
    if is_on_host(tensor := unwrap(value)) and not is_reachable(tensor):
        raise ValueError(
            f"argument {position + 1} of the launch is in CPU memory, but this program launches on the GPU"
        )
    return address_of(value)


def is_reachable(tensor: Any) -> bool:
    """A GPU reaches pinned memory at its own address."""
    return hasattr(tensor, "is_pinned") and bool(tensor.numel() == 0 or tensor.is_pinned())


def is_on_host(value: Any) -> bool:
    """An object that has only an address, as from another library, is taken to be on the GPU, as Triton takes it."""
    return getattr(value, "is_cpu", False) or hasattr(value, "__array_interface__")


class GpuLauncher(Launcher):
    """Tensors on the GPU are used where they are. A program that has only used CPU tensors runs on copies of them."""

    def launch_slowly(self, grid: Grid, stream: int | None, args: tuple[Any, ...]) -> None:
        values = self.flatten(args)
        tensors = [unwrap(values[index]) for index in self.pointers if not isinstance(values[index], int | None)]
        if tensors and all(map(is_on_host, tensors)) and not _native.has_launched_on_device():
            # A copy into a pinned tensor may still be on its way.
            triton.runtime.driver.active.get_device_interface().current_stream().synchronize()
            self.launch_on_host_memory(grid, values)
            return
        if settings.saving:
            launch_files.save(settings.saving, self, grid, values)
        placed: list[Any] = [None] * (max(self.positions, default=0) + 1)
        for index, (position, value) in enumerate(zip(self.positions, values, strict=True)):
            placed[position] = get_device_address(value, index) if index in self.pointers else value
        self.kernel.launch_on_device(*grid, tuple(placed), stream, self.is_cooperative, settings.current().checked)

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
        if not (
            self.is_flat
            and not settings.saving
            and self.kernel.launch_on_device(x, y, z, args, stream, self.is_cooperative, settings.current().checked)
        ):
            self.launch_slowly((x, y, z), stream, args)
        if getattr(exit_hook, "calls", exit_hook):
            exit_hook(launch_metadata)  # type: ignore[misc]
