"""`torch.cuda`, and the few other names for which PyTorch has no extension point."""

import functools
import os
import re
import time
import uuid
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any, NoReturn

import torch

from .. import benchmark, declarations, memory, settings
from ..driver import Utilities
from ..errors import notify
from . import HIP_VERSION, functions, generators, graphs, launches, modes, serialization
from .operators import DEVICE
from .storages import on_device


def refuse(*args: Any, **keywords: Any) -> NoReturn:
    raise NotImplementedError("the GPU that `python -m tilewright` emulates does not provide this part of torch.cuda")


def do_nothing(*args: Any, **keywords: Any) -> None:
    """All work is done when its call returns, and memory is not cached."""


def always(value: Any) -> Any:
    return lambda *args, **keywords: value


def set_device(device: Any) -> None:
    if not (device is None or isinstance(device, int) and device < 0 or functions.is_the_gpu(device)):
        raise ValueError(f"expected a cuda device, but got {device}")


class DeviceScope(nullcontext[None]):
    def __init__(self, device: Any) -> None:
        super().__init__()
        set_device(device)


class Event:
    def __init__(self, *args: Any, **keywords: Any) -> None:
        self.seconds = 0.0

    def record(self, stream: object = None) -> None:
        self.seconds = time.perf_counter()

    def elapsed_time(self, end: "Event") -> float:
        if benchmark.has_model():
            notify("events time the emulation; triton.testing.do_bench gives the modelled time of the target")
        return (end.seconds - self.seconds) * 1000

    wait = synchronize = do_nothing
    query = always(True)


class Stream:
    current: "Stream"
    device, device_index, cuda_stream, priority = DEVICE, 0, 0, 0

    def __init__(self, *args: Any, **keywords: Any) -> None:
        self.outer: list[Stream] = []

    def __enter__(self) -> "Stream":
        self.outer.append(Stream.current)
        Stream.current = self
        return self

    def __exit__(self, *exception: object) -> None:
        Stream.current = self.outer.pop()

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record()
        return event

    wait_event = wait_stream = synchronize = do_nothing
    query = always(True)
    priority_range = staticmethod(always((0, 0)))


DEFAULT_STREAM = Stream.current = Stream()


def get_device_properties(device: Any = None) -> SimpleNamespace:
    set_device(device)
    name = settings.current().target
    target, triton = declarations.properties(name), Utilities.get_device_properties(0)
    # As HIP reads a name such as gfx942: its last two digits are the minor version and the stepping.
    version = re.fullmatch(r"gfx(\d+)(.).", name)
    return SimpleNamespace(
        name=f"{name}, emulated by Tilewright",
        gcnArchName=name,
        major=int(version[1]) if version else 0,
        minor=int(version[2], 16) if version else 0,
        total_memory=target["memory_bytes"] or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
        multi_processor_count=triton["multiprocessor_count"],
        warp_size=triton["warpSize"],
        regs_per_multiprocessor=triton["max_num_regs"],
        max_threads_per_multi_processor=triton["max_threads_per_sm"],
        max_threads_per_block=target["max_warps"] * target["warp_size"],
        shared_memory_per_block=triton["max_shared_mem"],
        shared_memory_per_multiprocessor=triton["max_shared_mem"],
        L2_cache_size=target["l2_bytes"],
        uuid=uuid.uuid5(uuid.NAMESPACE_OID, name),
        clock_rate=triton["sm_clock_rate"],
        is_integrated=0,
        is_multi_gpu_board=0,
    )


def get_memory_statistics(device: Any = None) -> dict[str, int]:
    figures = {"current": on_device.allocated, "peak": on_device.peak}
    kinds = ("active", "allocated", "requested", "reserved")
    return {f"{kind}_bytes.all.{name}": value for kind in kinds for name, value in figures.items()}


def get_memory_info(device: Any = None) -> tuple[int, int]:
    total = get_device_properties(device).total_memory
    return total - on_device.allocated, total


def run_eagerly(model: Any = None, **options: Any) -> Any:
    notify("torch.compile has no effect under `python -m tilewright`, so Inductor's kernels are not tested")
    return (lambda function: function) if model is None else model


# Both torch.cuda and torch.accelerator have these.
COMMON = {
    "is_available": always(True),
    "device_count": always(1),
    "synchronize": do_nothing,
    "empty_cache": do_nothing,
    "current_stream": lambda device=None: Stream.current,
    "set_stream": lambda stream: setattr(Stream, "current", stream),
    "memory_allocated": lambda device=None: on_device.allocated,
    "memory_reserved": lambda device=None: on_device.allocated,
    "max_memory_allocated": lambda device=None: on_device.peak,
    "max_memory_reserved": lambda device=None: on_device.peak,
    "memory_stats": get_memory_statistics,
    "reset_peak_memory_stats": on_device.reset_peak,
    "reset_accumulated_memory_stats": do_nothing,
}
ACCELERATOR = {
    "current_accelerator": always(torch.device("cuda")),
    "current_device_index": always(0),
    "set_device_index": set_device,
    "device_index": DeviceScope,
    "get_memory_info": get_memory_info,
}
CUDA = {
    "is_initialized": always(True),
    "_initialized": True,
    "init": do_nothing,
    "current_device": always(0),
    "set_device": set_device,
    "device": DeviceScope,
    "_DeviceGuard": DeviceScope,
    "device_of": always(nullcontext()),
    "get_device_properties": get_device_properties,
    "get_device_name": lambda device=None: get_device_properties(device).name,
    "get_device_capability": lambda device=None: ((gpu := get_device_properties(device)).major, gpu.minor),
    "get_arch_list": lambda: [settings.current().target],
    "is_bf16_supported": always(True),
    "mem_get_info": get_memory_info,
    "ipc_collect": do_nothing,
    "_sleep": do_nothing,
    "_device_count_amdsmi": always(1),
    "Event": Event,
    "Stream": Stream,
    "stream": lambda stream: stream or nullcontext(),
    "default_stream": always(DEFAULT_STREAM),
    "is_current_stream_capturing": graphs.is_capturing,
    "CUDAGraph": graphs.CUDAGraph,
    "graph": graphs.capture_into,
    "graph_pool_handle": graphs.make_pool,
    "default_generators": (generators.default,),
    "manual_seed": generators.default.manual_seed,
    "manual_seed_all": generators.default.manual_seed,
    "seed": generators.default.seed,
    "seed_all": generators.default.seed,
    "initial_seed": generators.default.initial_seed,
    "get_rng_state": lambda device=None: generators.default.get_state(),
    "set_rng_state": lambda state, device=None: generators.default.set_state(state),
    "get_rng_state_all": lambda: [generators.default.get_state()],
    "set_rng_state_all": lambda states: generators.default.set_state(*states),
    # Whatever else needs the GPU calls this first.
    "_lazy_init": refuse,
    "memory_summary": refuse,
}


@functools.cache
def install() -> None:
    for module in (torch.cuda, torch.cuda.memory, torch.cuda.random, torch.cuda.graphs):
        vars(module).update({name: value for name, value in (COMMON | CUDA).items() if hasattr(module, name)})
    if hasattr(torch, "accelerator"):
        vars(torch.accelerator).update(COMMON | ACCELERATOR)
    vars(torch.cuda.nvtx).update(range_push=do_nothing, range_pop=do_nothing, mark=do_nothing)
    torch._C._cuda_getCurrentRawStream = always(0)

    is_amd = declarations.properties(settings.current().target)["backend"] == "hip"
    torch.version.hip, torch.version.cuda = HIP_VERSION if is_amd else None, None
    torch.Generator, torch.compile = generators.Generator, run_eagerly
    torch.backends.cudnn.is_acceptable = always(False)
    serialization.install()
    memory.current = launches.EmulatedMemory()
    modes.install()
