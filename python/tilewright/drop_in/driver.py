"""What Triton sees of the emulated GPU."""

import functools
from typing import Any

import triton
import triton.testing
from triton.backends.compiler import GPUTarget

from .. import benchmark, current_target, driver, settings
from ..upstream import UpstreamLauncher


class EmulatedGpuDriver(driver.Driver):
    def __init__(self) -> None:
        super().__init__()
        name = settings.current().target
        self.target = current_target.describe(name)
        if settings.get_compiler() == "triton":
            # An equal target, which is not ours, goes to the vendor's backend.
            self.target, self.launcher_cls = GPUTarget(**vars(self.target)), UpstreamLauncher
        else:
            self.claimed_targets = {self.target: name}
        driver.pass_for_vendors_driver(self)

    def get_current_target(self) -> GPUTarget:
        return self.target

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cuda", 0)

    def get_device_interface(self) -> Any:
        import torch

        return torch.cuda

    def get_device_capability(self, device: int | None = None) -> Any:
        return self.get_device_interface().get_device_capability(device)

    def set_current_device(self, device: int) -> None:
        self.get_device_interface().set_device(device)


class HipblasLt:
    """Triton's binding to that library, which its tutorials and tests take as a reference. `b` is transposed."""

    def __init__(self, workspace: Any) -> None:
        """PyTorch needs none."""

    def matmul(self, a: Any, b: Any, result: Any) -> None:
        result.copy_(a.float() @ b.float().T)

    def gemm(self, a: Any, b: Any, c: Any, result: Any, alpha: float, beta: float) -> None:
        result.copy_(c.float().addmm(a.float(), b.float().T, beta=beta, alpha=alpha))


@functools.cache
def install() -> None:
    triton._C.libtriton.amd.hipblas.HipblasLt = HipblasLt
    for name in ("do_bench", "do_bench_cudagraph", "do_bench_proton", "do_bench_cudagraph_proton"):
        if hasattr(triton.testing, name):
            setattr(triton.testing, name, benchmark.imitate(getattr(triton.testing, name)))
