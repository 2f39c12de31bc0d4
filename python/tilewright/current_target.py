"""What a program learns when it asks for its target."""

import functools
from collections.abc import Callable

import triton
import triton.backends
from triton.backends.compiler import GPUTarget

from . import declarations, settings

# PyTorch looks for this name, both as the entry point and in a target of its own making.
BACKEND_NAME = "cpu"

# By identity: an equal target that a program makes itself may be meant for the vendor's backend.
_names: dict[int, str] = {}
_targets: list[GPUTarget] = []


@functools.cache
def describe(name: str) -> GPUTarget:
    properties = declarations.properties(name)
    target = GPUTarget(properties["backend"], properties["arch"], properties["warp_size"])
    _targets.append(target)
    _names[id(target)] = name
    return target


def find_name(target: GPUTarget) -> str | None:
    """The name for `tilewright.use`, if `describe` made this target or the driver claims it."""
    return _names.get(id(target)) or find_claimed(target)


def find_claimed(target: GPUTarget) -> str | None:
    """Where the program has a GPU, real or emulated, a target that it makes itself for that GPU is ours too."""
    claimed: dict[GPUTarget, str] = (
        getattr(triton.runtime.driver.active, "claimed_targets", {}) if settings.is_requested() else {}
    )
    return claimed.get(target)


@functools.cache
def withhold_from_other_backends() -> None:
    """Triton wants one backend for each target, and its own would claim "hip" and "cuda" too."""

    def decline_ours(supports: Callable[[GPUTarget], bool]) -> Callable[[GPUTarget], bool]:
        return lambda target: find_name(target) is None and supports(target)

    for name, backend in triton.backends.backends.items():
        if name != BACKEND_NAME:
            backend.compiler.supports_target = staticmethod(decline_ours(backend.compiler.supports_target))
