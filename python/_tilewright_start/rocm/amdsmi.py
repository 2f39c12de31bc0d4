"""The emulated GPU, as ROCm's module of this name would list it."""

import os
from collections.abc import Callable
from typing import NoReturn

CHIP, UNITS, _, MEMORY_BYTES, _ = os.environ["TILEWRIGHT_ROCM"].split()
HANDLE = object()


class AmdSmiException(Exception):
    """The query has no answer."""


def amdsmi_init(*flags: object) -> None:
    """There is no library to load."""


def amdsmi_shut_down() -> None:
    """There is no library to unload."""


def amdsmi_get_processor_handles() -> list[object]:
    return [HANDLE]


def amdsmi_get_gpu_asic_info(handle: object) -> dict[str, object]:
    return {
        "market_name": f"{CHIP}, emulated by Tilewright",
        "device_id": "N/A",
        "target_graphics_version": CHIP,
        "num_compute_units": int(UNITS),
    }


def amdsmi_get_gpu_memory_total(handle: object, kind: object) -> int:
    return int(MEMORY_BYTES)


class AmdSmiMemoryType:
    VRAM = 0


def __getattr__(name: str) -> Callable[..., NoReturn]:
    """A library imports more functions than it calls."""
    if not name.startswith("amdsmi_"):
        raise AttributeError(f"the amdsmi of the GPU that Tilewright emulates has no attribute '{name}'")

    def refuse(*args: object, **keywords: object) -> NoReturn:
        raise AmdSmiException(f"the GPU that `python -m tilewright` emulates does not provide {name}")

    return refuse
