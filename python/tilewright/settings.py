"""Where launches go. The environment mirrors the choice, so that child processes, such as Inductor's, share it."""

import difflib
import functools
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from . import declarations

COMPILERS = ("tilewright", "triton")
SOURCES = ("ir", "python")


@dataclass(frozen=True, eq=False)
class Settings:
    target: str
    # The options that describe the machine. Those that are left out have their defaults.
    options: dict[str, int | str]
    checked: bool

    @functools.cached_property
    def compiles_for(self) -> str:
        return " ".join((self.target, *select_options(self, self.target, for_running=False)))


# Those that outlast a change of the settings.
_run_options: dict[str, int | str] = {}


@functools.lru_cache
def select_options(chosen: Settings, target: str, *, for_running: bool) -> tuple[str, ...]:
    """Those that `target` has, as the C API takes them. A compiled kernel keeps its target when the choice changes."""
    own = declarations.options(target)
    values = _run_options | chosen.options
    names = [name for name in own if name in values and own[name].is_for_running == for_running]
    return tuple(f"{name}={values[name]}" for name in names)


def share_threads_with_openmp() -> None:
    """For all later launches, on the targets that can."""
    _run_options["openmp"] = "true"
    select_options.cache_clear()


@dataclass(frozen=True)
class Saving:
    folder: Path
    source: str

    def __post_init__(self) -> None:
        if self.source not in SOURCES:
            raise ValueError(f"the source of a saved launch is {' or '.join(SOURCES)}, not '{self.source}'")


def _read_saving() -> Saving | None:
    folder = os.environ.get("TILEWRIGHT_SAVE_LAUNCHES")
    return Saving(Path(folder), os.environ.get("TILEWRIGHT_SAVE_SOURCE") or "ir") if folder else None


saving = _read_saving()
_current: Settings | None = None


def _variable(field: str) -> str:
    return f"TILEWRIGHT_{field.upper()}"


def _read_number(field: str) -> int:
    text = os.environ.get(_variable(field)) or "0"
    if not text.isdecimal():
        raise ValueError(f"{_variable(field)} must be a whole number, not '{text}'")
    return int(text)


def _read_option(option: declarations.Option) -> int | str:
    return os.environ.get(_variable(option.name), "") if isinstance(option.default, str) else _read_number(option.name)


def _make_settings(target: str, options: dict[str, int | str], checked: bool) -> Settings:
    from . import _native

    if target not in _native.targets():
        raise ValueError(f"unknown target '{target}'; the targets are {', '.join(_native.targets())}")
    known = declarations.machine_options(target)
    for name, value in options.items():
        if name not in known:
            closest = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean '{closest[0]}'?" if closest else f"the choices are {', '.join(known)}"
            raise TypeError(f"unknown option '{name}'; {hint}")
        if isinstance(value, int) and value < 0:
            raise ValueError(f"{name} cannot be negative")
    # 0 and "" stand for an option's default.
    return Settings(target, {name: value for name, value in options.items() if value}, checked)


def is_requested() -> bool:
    return bool(os.environ.get(_variable("target")))


def is_drop_in() -> bool:
    """Whether `python -m tilewright` started this process, or one of its ancestors."""
    return bool(os.environ.get(_variable("drop_in")))


def get_compiler() -> str:
    return os.environ.get(_variable("compiler")) or "tilewright"


def current() -> Settings:
    """Inductor activates the backend by itself, without naming a target; that means the host."""
    global _current
    if _current is None:
        target = os.environ.get(_variable("target")) or "host"
        options = {name: _read_option(option) for name, option in declarations.machine_options(target).items()}
        _current = _make_settings(target, options, bool(_read_number("checked")))
    return _current


@contextmanager
def without_checks() -> Iterator[None]:
    global _current
    before = current()
    _current = replace(before, checked=False)
    try:
        yield
    finally:
        _current = before


def change(target: str, options: dict[str, int | str], checked: bool) -> None:
    global _current
    _current = _make_settings(target, options, checked)
    for name in sorted(_current.options.keys() - declarations.options(target)):
        warnings.warn(f"'{name}' has no effect: it is not an option of {target}", stacklevel=3)
    values = {name: _current.options.get(name, "") for name in declarations.machine_options(target)}
    for field, value in (values | {"target": target, "checked": int(checked)}).items():
        os.environ[_variable(field)] = str(value)
