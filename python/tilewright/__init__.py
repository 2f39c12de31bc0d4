"""Runs Triton programs on Tilewright's targets: call `use`, or set TILEWRIGHT_TARGET.

Triton imports this package whenever it is imported itself, so the compiler is loaded only on demand.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# First, because Triton discovers the backend while it is being imported.
import triton

from . import settings, startup

__all__ = ["last_device", "save_launches", "targets", "use"]

startup.patch_triton()


def targets() -> list[str]:
    from . import _native

    return _native.targets()


def use(target: str, *, checked: bool = False, **options: int | str) -> None:
    """Sends every later launch to `target`.

    `options` are those of the target's options that describe the machine, such as `threads`. With `checked`, the host
    target runs in a child process behind guard pages, as the others always do.
    """
    from .driver import Driver

    settings.change(target, options, checked)
    triton.runtime.driver.set_active(Driver())


def last_device() -> str:
    """What ran this thread's last launch, such as "the gfx942 emulator" or "this machine's gfx942 GPU"."""
    from . import _native

    return _native.last_device()


@contextmanager
def save_launches(folder: str | Path) -> Iterator[None]:
    """Writes each launch to a folder of its own under `folder`, as a launch file with its data."""
    before, settings.save_folder = settings.save_folder, Path(folder)
    try:
        yield
    finally:
        settings.save_folder = before


def __getattr__(name: str) -> type[Exception]:
    """The exceptions, one of which derives from a part of Triton that is imported after this package."""
    if name not in ("CompileError", "LaunchError", "OutOfResources"):
        raise AttributeError(f"module 'tilewright' has no attribute '{name}'")
    from . import errors

    error: type[Exception] = getattr(errors, name)
    return error
