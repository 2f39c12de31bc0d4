"""The driver for a target whose GPU is in this machine. PyTorch says which device and stream are current."""

import importlib.util
from typing import Any

from triton.backends.compiler import GPUTarget

from . import current_target, driver, settings


def describe_current_gpu() -> GPUTarget | None:
    """As Triton's own drivers and Inductor would."""
    if importlib.util.find_spec("torch") is None:
        return None
    import torch

    if not torch.cuda.is_available():
        return None
    gpu = torch.cuda.get_device_properties(torch.cuda.current_device())
    if torch.version.hip:
        return GPUTarget("hip", gpu.gcnArchName.partition(":")[0], gpu.warp_size)
    return GPUTarget("cuda", 10 * gpu.major + gpu.minor, gpu.warp_size)


def has_gpu_for(name: str) -> bool:
    target = current_target.describe(name)
    gpu = describe_current_gpu() if target.backend != current_target.BACKEND_NAME else None
    if gpu is None or gpu.backend != target.backend:
        return False
    # PTX runs on every later GPU too.
    return bool(gpu.arch >= target.arch if target.backend == "cuda" else gpu.arch == target.arch)


class GpuUtilities(driver.Utilities):
    asks_driver = True

    @staticmethod
    def get_device_properties(device: int) -> dict[str, Any]:
        import torch

        gpu = torch.cuda.get_device_properties(int(device))
        names = {
            "max_shared_mem": "shared_memory_per_block_optin",
            "multiprocessor_count": "multi_processor_count",
            "max_threads_per_sm": "max_threads_per_multi_processor",
            "sm_clock_rate": "clock_rate",
            "mem_clock_rate": "memory_clock_rate",
            "mem_bus_width": "memory_bus_width",
        }
        known = {key: getattr(gpu, name) for key, name in names.items() if getattr(gpu, name, 0)}
        return driver.Utilities.get_device_properties(device) | known


class GpuDriver(driver.Driver):
    utils = GpuUtilities

    def __init__(self) -> None:
        import torch

        from .gpu_launcher import GpuLauncher

        super().__init__()
        self.launcher_cls, self.torch = GpuLauncher, torch
        name = settings.current().target
        self.claimed_targets = {current_target.describe(name): name, describe_current_gpu(): name}
        driver.pass_for_vendors_driver(self)
        self.get_device_capability = torch.cuda.get_device_capability
        self.set_current_device = torch.cuda.set_device
        # Each launch calls these two, so they are PyTorch's own, with nothing around them.
        self.get_current_stream = torch._C._cuda_getCurrentRawStream  # type: ignore[method-assign]
        self.get_device_number = torch._C._cuda_getDevice  # type: ignore[method-assign]
        if self.cache_number == 0:
            self.get_current_device = self.get_device_number  # type: ignore[method-assign]

    def get_active_torch_device(self) -> Any:
        return self.torch.device("cuda", self.get_device_number())

    def get_device_interface(self) -> Any:
        return self.torch.cuda

    def get_benchmarker(self) -> Any:
        from triton.testing import do_bench

        return do_bench

    def get_empty_cache_for_benchmark(self) -> Any:
        """Writing this much empties the largest cache of any of the chips."""
        return self.torch.empty(64 << 20, dtype=self.torch.int32, device="cuda")

    def clear_cache(self, cache: Any) -> None:
        cache.zero_()
