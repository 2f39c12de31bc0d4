"""Times for `triton.autotune` and `do_bench` on a target that is emulated, where a clock would time the emulator."""

import enum
import functools
import inspect
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from triton.testing import do_bench as time_with_clock

from . import declarations, settings
from .errors import notify


class Purpose(enum.Enum):
    # The autotuner's, which wants no results.
    TRIAL = enum.auto()
    # That of `do_bench`, whose results are rarely used.
    BENCHMARK = enum.auto()
    # The program goes on as it would without the profiler.
    PROFILE = enum.auto()


@dataclass
class Measurement:
    purpose: Purpose
    microseconds: float = 0
    launches: int = 0


_measurement: ContextVar[Measurement | None] = ContextVar("measurement", default=None)
current = _measurement.get
# Each is told of every launch outside a benchmark: Triton's metadata for it, and its modelled microseconds.
profilers: set[Callable[[Any, float], None]] = set()


@contextmanager
def measure(purpose: Purpose) -> Iterator[Measurement]:
    measurement = Measurement(purpose)
    token = _measurement.set(measurement)
    try:
        yield measurement
    finally:
        _measurement.reset(token)


def has_model() -> bool:
    return bool(declarations.properties(settings.current().target)["clock_megahertz"])


def model_milliseconds(function: Callable[[], object], purpose: Purpose) -> float:
    target = settings.current().target
    start = time.perf_counter()
    with measure(purpose) as measurement:
        function()
    if not measurement.launches:
        notify("a benchmark launched no Triton kernel, so its time is this CPU's and says nothing about " + target)
        return (time.perf_counter() - start) * 1000
    is_remote = "remote" in settings.current().options.keys() & declarations.options(target)
    source = "from the board's clock" if is_remote else f"modelled for {target} from a sample of each launch's programs"
    notify(f"times are {source}, and count only Triton kernels")
    return measurement.microseconds / 1000


def summarize(milliseconds: float, quantiles: Sequence[float] | None, return_mode: str = "mean") -> Any:
    """As Triton sums up many times, but the model has only one."""
    if quantiles is not None:
        return milliseconds if len(quantiles) == 1 else [milliseconds] * len(quantiles)
    return [milliseconds] if return_mode == "all" else milliseconds


def time_unchecked(function: Callable[[], object], **keywords: Any) -> Any:
    """The checks would take most of the time, so they see only the first call."""
    if not settings.current().checked:
        return time_with_clock(function, **keywords)
    function()
    with settings.without_checks():
        return time_with_clock(function, **keywords)


def try_launches(function: Callable[[], object], quantiles: Sequence[float] | None = None, **keywords: Any) -> Any:
    """The autotuner's benchmarker."""
    if not has_model():
        return time_unchecked(function, quantiles=quantiles, **keywords)
    return summarize(model_milliseconds(function, Purpose.TRIAL), quantiles, keywords.get("return_mode", "mean"))


def imitate(original: Callable[..., Any]) -> Callable[..., Any]:
    """A stand-in for one of the forms of `do_bench`."""

    @functools.wraps(original)
    def do_bench(*args: Any, **keywords: Any) -> Any:
        given = inspect.signature(original).bind(*args, **keywords).arguments
        function = given.pop("fn")
        if not has_model():
            return time_unchecked(function, **given)
        for tensor in given.get("grad_to_none") or ():
            tensor.grad = None
        milliseconds = model_milliseconds(function, Purpose.BENCHMARK)
        return summarize(milliseconds, given.get("quantiles"), given.get("return_mode", "mean"))

    return do_bench
