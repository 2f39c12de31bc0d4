"""The driver half of the backend: a device whose memory is the CPU's, and whose launches end before they return."""

import functools
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import triton.backends
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase

from . import current_target, declarations, settings

# Triton keeps compiled kernels for each device, so each way of compiling has a number, and devices of its own.
_cache_numbers: dict[object, int] = {}


class DeviceAlias(int):
    """A device's number that is a key of its own in a dictionary."""

    __hash__ = object.__hash__


@functools.cache
def make_alias(cache_number: int, device: int) -> int:
    return DeviceAlias(device) if cache_number else device


def choose_cache_number(driver: object) -> int:
    # The plain numbers are taken if one of Triton's own drivers came first.
    earlier = triton.runtime.driver._active
    if earlier is not None and not isinstance(earlier, Driver):
        _cache_numbers.setdefault(None, len(_cache_numbers))
    chosen = settings.current()
    options = settings.select_options(chosen, chosen.target, for_running=False)
    return _cache_numbers.setdefault((type(driver), chosen.target, options), len(_cache_numbers))


def pass_for_vendors_driver(driver: DriverBase) -> None:
    """Inductor replaces the active driver unless that is of the vendor's class."""
    vendor = {"hip": "amd", "cuda": "nvidia"}.get(declarations.properties(settings.current().target)["backend"])
    if vendor in triton.backends.backends:
        triton.backends.backends[vendor].driver.register(type(driver))


def create() -> "Driver":
    """The driver for the current settings."""
    from . import gpu_driver

    if settings.is_drop_in():
        from .drop_in.driver import EmulatedGpuDriver

        return EmulatedGpuDriver()
    return gpu_driver.GpuDriver() if gpu_driver.has_gpu_for(settings.current().target) else Driver()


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
    # Whether a real GPU's driver is to tell a kernel's resources.
    asks_driver = False

    @staticmethod
    def get_device_properties(device: int) -> dict[str, Any]:
        properties = declarations.properties(settings.current().target)
        return {
            "arch": properties["arch"],
            "max_shared_mem": properties["shared_memory_bytes"] or sys.maxsize,
            "max_num_regs": properties["registers_per_unit"],
            "max_threads_per_sm": properties["lanes_per_unit"],
            "multiprocessor_count": properties["compute_units"] or len(os.sched_getaffinity(0)),
            "sm_clock_rate": properties["clock_megahertz"] * 1000,
            "warpSize": properties["warp_size"],
        }

    @classmethod
    def load_binary(cls, name: str, binary: bytes, shared: int, device: int) -> tuple[bytes, bytes, int, int, int]:
        """Returns a module, a function, the registers, the spilled words and the most threads."""
        from .launcher import newest

        launcher = vars(newest).pop("launcher", None)
        if launcher is None or launcher.metadata.name != name:
            raise NotImplementedError("Tilewright loads only the kernels that Triton itself launches")
        registers, scratch_bytes, _ = launcher.load(binary).resources(cls.asks_driver)
        return binary, binary, registers, scratch_bytes // 4, sys.maxsize

    @staticmethod
    def unload_module(module: bytes) -> None:
        """The code goes with its launcher."""


class Driver(DriverBase):  # type: ignore[misc]
    utils: type[Utilities] = Utilities

    def __init__(self) -> None:
        from .arguments import extend_specialization
        from .launcher import Launcher

        super().__init__()
        extend_specialization()
        accept_unicode_names()
        current_target.withhold_from_other_backends()
        self.launcher_cls: type[Launcher] = Launcher
        self.cache_number = choose_cache_number(self)

    @classmethod
    def is_active(cls) -> bool:
        """Libraries, such as vLLM, want exactly one active driver. Beside a GPU, we pass for its vendor's."""
        others = [each.driver for name, each in triton.backends.backends.items() if name != current_target.BACKEND_NAME]
        return settings.is_requested() and not any(other.is_active() for other in others)

    def get_current_target(self) -> GPUTarget:
        return current_target.describe(settings.current().target)

    def get_device_number(self) -> int:
        return 0

    def get_current_device(self) -> int:
        return make_alias(self.cache_number, self.get_device_number())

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
        from .benchmark import try_launches

        return try_launches

    def get_device_interface(self) -> Any:
        return DeviceInterface

    def get_empty_cache_for_benchmark(self) -> Any:
        """Benchmarks run with warm caches, so there is no buffer to flush them with."""

    def clear_cache(self, cache: Any) -> None:
        """See get_empty_cache_for_benchmark."""
