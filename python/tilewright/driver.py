"""The driver half of the backend: a device whose memory is the CPU's, and whose launches end before they return."""

import functools
import os
import sys
import time
from collections.abc import Callable
from typing import Any

from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase

from . import current_target, declarations, settings

# Triton keeps compiled kernels for each device, so each way of compiling counts as one.
_devices: dict[tuple[str, tuple[str, ...]], int] = {}


@functools.cache
def accept_unicode_names() -> None:
    """Triton wants a kernel's name to be ASCII, for the sake of its own backends."""
    from triton.compiler import code_generator

    check = code_generator.check_identifier_legality
    code_generator.check_identifier_legality = lambda name, kind: name if name.isidentifier() else check(name, kind)


class Event:
    """Wall-clock time. On an emulated target that is the emulator's, and says little about the hardware."""

    def __init__(self, enable_timing: bool = True) -> None:
        self.seconds = 0.0

    def record(self) -> None:
        self.seconds = time.perf_counter()

    def elapsed_time(self, end: "Event") -> float:
        return (end.seconds - self.seconds) * 1000


class DeviceInterface:
    Event = Event

    @staticmethod
    def synchronize() -> None:
        """No launch is ever pending."""


class Utilities:
    @staticmethod
    def get_device_properties(device: int) -> dict[str, int]:
        properties = declarations.properties(settings.current().target)
        return {
            "max_shared_mem": properties["shared_memory_bytes"] or sys.maxsize,
            "multiprocessor_count": properties["compute_units"] or len(os.sched_getaffinity(0)),
        }

    @staticmethod
    def load_binary(name: str, binary: bytes, shared: int, device: int) -> tuple[bytes, bytes, int, int, int]:
        """The launcher does the loading, since only it is told the target and the signature."""
        return binary, binary, 0, 0, sys.maxsize

    @staticmethod
    def unload_module(module: bytes) -> None:
        """The code goes with its launcher."""


class Driver(DriverBase):  # type: ignore[misc]
    utils = Utilities

    def __init__(self) -> None:
        from .arguments import extend_specialization
        from .launcher import Launcher

        super().__init__()
        extend_specialization()
        accept_unicode_names()
        current_target.withhold_from_other_backends()
        self.launcher_cls = Launcher

    @classmethod
    def is_active(cls) -> bool:
        return settings.is_requested()

    def get_current_target(self) -> GPUTarget:
        return current_target.describe(settings.current().target)

    def get_current_device(self) -> int:
        chosen = settings.current()
        options = settings.select_options(chosen, chosen.target, for_running=False)
        return _devices.setdefault((chosen.target, options), len(_devices))

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cpu")

    def map_python_to_cpp_type(self, kind: str) -> str:
        if kind.startswith("*"):
            return "void*"
        if kind.startswith(("fp", "bf")):
            return "double"
        return f"{'u' if kind.startswith('u') else ''}int{max(8, int(kind[1:]))}_t"

    def get_benchmarker(self) -> Callable[..., Any]:
        from triton.testing import do_bench

        benchmarker: Callable[..., Any] = do_bench
        return benchmarker

    def get_device_interface(self) -> type[DeviceInterface]:
        return DeviceInterface

    def get_empty_cache_for_benchmark(self) -> None:
        """Benchmarks run with warm caches, so there is no buffer to flush them with."""

    def clear_cache(self, cache: None) -> None:
        """See get_empty_cache_for_benchmark."""
