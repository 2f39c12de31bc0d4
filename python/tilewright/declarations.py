"""The options and properties that each target declares."""

import ast
import functools
from typing import Any, NamedTuple


class Option(NamedTuple):
    name: str
    default: bool | int | str
    maximum: int
    is_for_running: bool
    describes_machine: bool


@functools.cache
def properties(target: str) -> dict[str, Any]:
    from . import _native

    return {name: ast.literal_eval(value) for name, value in _native.properties(target)}


@functools.cache
def options(target: str) -> dict[str, Option]:
    from . import _native

    return {
        name: Option(name, ast.literal_eval(default), maximum, is_for_running, describes_machine)
        for name, default, maximum, is_for_running, describes_machine in _native.options(target)
    }


def all_options(target: str) -> list[Option]:
    """The options of every target. Where two declare the same name, the declaration of `target` counts."""
    from . import _native

    others = {name: option for other in _native.targets() for name, option in options(other).items()}
    return list((others | options(target)).values())


@functools.cache
def kernel_options(target: str) -> dict[str, Option]:
    """The keywords that a launch may give. Those of other targets are kept too, for launches that are saved."""
    return {each.name: each for each in all_options(target) if not each.describes_machine and not each.is_for_running}


@functools.cache
def machine_options(target: str) -> dict[str, Option]:
    """The keywords that `tilewright.use` may give."""
    return {each.name: each for each in all_options(target) if each.describes_machine}
