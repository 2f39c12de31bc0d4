"""What a kernel's file uses of the `triton` package."""

import _native
import _target
import triton as runtime
from _native import as_constexpr_function as constexpr_function
from _records import make_record as aggregate
from _records import replace as aggregate_replace

from .backends.compiler import GPUTarget

# The release that docs/reference/language.md compares with.
__version__ = "3.6.0"


def jit(fn=None, *, debug=None, **launch_options):
    if fn is None:
        return lambda fn: jit(fn, debug=debug)
    return _native.as_jit(fn, debug)


class _Driver:
    @property
    def active(self):
        return self

    def get_current_target(self):
        return GPUTarget(_target.backend, _target.arch, _target.warp_size)


driver = _Driver()


class Config:
    _is_mutable = True

    def __init__(
        self, kwargs, num_warps=4, num_stages=3, num_ctas=1, maxnreg=None, pre_hook=None, ir_override=None, **newer
    ):
        self.kwargs = kwargs
        self.num_warps = num_warps
        self.num_stages = num_stages
        self.num_ctas = num_ctas
        self.maxnreg = maxnreg
        self._has_hook = pre_hook is not None
        self.ir_override = ir_override

    def all_kwargs(self):
        names = ("num_warps", "num_ctas", "num_stages", "maxnreg", "ir_override")
        return self.kwargs | {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def __eq__(self, other):
        if self._has_hook or other._has_hook:
            _native.fail("does not compare configs that have a pre_hook at compile time")
        return list(self.all_kwargs().items()) == list(other.all_kwargs().items())


def _get_settings(config):
    ignored = [name for name in ("num_ctas", "maxnreg", "ir_override") if name not in config.kwargs]
    return {name: value for name, value in config.all_kwargs().items() if name not in ignored}


def autotune(configs, *tuner_arguments, **tuner_options):
    return lambda fn: _native.with_launch_rule(fn, [_get_settings(config) for config in configs])


def heuristics(values):
    return lambda fn: _native.with_launch_rule(fn, dict(values))


class RuntimeArgument:
    """What a heuristic sees of an argument whose value comes with the launch."""

    def __init__(self, name):
        self._name = name

    def _refuse(self, *operands):
        _native.refuse(f"its heuristic reads the run-time argument '{self._name}', so give it as a constant")

    __getattr__ = __bool__ = __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __add__ = __sub__ = __mul__ = __floordiv__ = __mod__ = _refuse_type = _refuse


@constexpr_function
def cdiv(x, y):
    return (x + (y - 1)) // y


@constexpr_function
def next_power_of_2(n):
    return 1 << (n - 1).bit_length() if n > 0 else 0
