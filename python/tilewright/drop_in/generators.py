"""The emulated GPU's random numbers. Like a GPU's, its generator is a seed and an offset, which libraries read.

The numbers come from the CPU's algorithm, so they differ from a real GPU's.
"""

import copy
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

CpuGenerator = torch.Generator
STATE = struct.Struct("<QQ")
# PyTorch keeps the offset a multiple of this.
OFFSET_STEP = 4
# For the CPU's default generator, which every draw uses.
lock = threading.RLock()


class DeviceGenerator(CpuGenerator):  # type: ignore[misc,valid-type]
    """PyTorch's functions accept only a subclass, but they never get to use its base."""

    device = torch.device("cuda", 0)

    def __init__(self) -> None:
        self.manual_seed(CpuGenerator().initial_seed())

    def manual_seed(self, seed: int) -> "DeviceGenerator":
        self.current_seed, self.offset = int(seed) % 2**64, 0
        return self

    def seed(self) -> int:
        return self.manual_seed(CpuGenerator().seed()).current_seed

    def initial_seed(self) -> int:
        return self.current_seed

    def get_offset(self) -> int:
        return self.offset

    def set_offset(self, offset: int) -> "DeviceGenerator":
        self.offset = offset
        return self

    def get_state(self) -> Any:
        return torch.tensor(list(STATE.pack(self.current_seed, self.offset)), dtype=torch.uint8, device="cpu")

    def set_state(self, state: Any) -> "DeviceGenerator":
        self.current_seed, self.offset = STATE.unpack(bytes(state.view(torch.uint8).tolist()))
        return self

    def clone_state(self) -> "DeviceGenerator":
        return copy.copy(self)

    def __reduce__(self) -> tuple[object, ...]:
        return DeviceGenerator, (), (self.current_seed, self.offset)

    def __setstate__(self, state: tuple[int, int]) -> None:
        self.current_seed, self.offset = state

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """Lends this state to the CPU's default generator, for one operator."""
        with lock:
            cpu_state = torch.default_generator.get_state()
            torch.default_generator.manual_seed(hash((self.current_seed, self.offset)))
            self.offset += OFFSET_STEP
            try:
                yield
            finally:
                torch.default_generator.set_state(cpu_state)


class EitherGenerator(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, CpuGenerator)


class Generator(metaclass=EitherGenerator):
    """Stands in for `torch.Generator`."""

    def __new__(cls, device: Any = "cpu") -> Any:
        is_for_gpu = isinstance(device, int) or torch.device(device).type == "cuda"
        return DeviceGenerator() if is_for_gpu else CpuGenerator(device)


default = DeviceGenerator()
