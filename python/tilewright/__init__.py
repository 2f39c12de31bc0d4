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
    from .driver import create

    settings.change(target, options, checked)
    startup.separate_inductors_cache()
    triton.runtime.driver.set_active(create())


def last_device() -> str:
    """What ran this thread's last launch, such as "the gfx942 emulator" or "this machine's gfx942 GPU"."""
    from . import _native

    return _native.last_device()


@contextmanager
def save_launches(folder: str | Path, *, source: str = "ir") -> Iterator[None]:
    """Writes each launch to a folder of its own under `folder`, as a launch file with its data.

    With `source="python"`, the file names the kernel's own source, and not a copy of its IR.
    """
    before, settings.saving = settings.saving, settings.Saving(Path(folder), source)
    try:
        yield
    finally:
        settings.saving = before


def __getattr__(name: str) -> type[Exception]:
    """The exceptions, one of which derives from a part of Triton that is imported after this package."""
    if name not in ("CompileError", "FallbackWarning", "LaunchError", "OutOfResources"):
        raise AttributeError(f"module 'tilewright' has no attribute '{name}'")
    from . import errors

    error: type[Exception] = getattr(errors, name)
    return error
