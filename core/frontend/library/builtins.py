"""Python's built-in names, as far as code that runs at compile time needs them.

Numbers, strings and collections are native objects. The classes here give them
their methods, and `__new__` makes one. Everything in the library either does what
CPython does, or refuses with `_native.fail` or `_native.refuse`.
"""

import _native
from _bytes import bytes
from _containers import dict, frozenset, list, set, tuple
from _exceptions import (
    ArithmeticError,
    AssertionError,
    AttributeError,
    BaseException,
    Exception,
    FileNotFoundError,
    ImportError,
    IndexError,
    KeyError,
    LookupError,
    ModuleNotFoundError,
    NameError,
    NotImplementedError,
    OSError,
    OverflowError,
    RuntimeError,
    StopIteration,
    SyntaxError,
    TypeError,
    ValueError,
    ZeroDivisionError,
)
from _formatting import bin, format, hex, oct
from _iteration import all, any, enumerate, filter, map, max, min, next, reversed, sorted, sum, zip
from _native import character as chr
from _native import code_point as ord
from _native import delete_attribute as delattr
from _native import get_attribute as getattr
from _native import has_attribute as hasattr
from _native import import_module as _import_module
from _native import is_instance as isinstance
from _native import iterate as iter
from _native import length as len
from _native import set_attribute as setattr
from _numbers import abs, bool, divmod, float, int, pow, round
from _strings import str


def property(getter, setter=None):
    return _native.with_setter(_native.with_binding(getter, "property"), setter)


def staticmethod(fn):
    return _native.with_binding(fn, "static")


def classmethod(fn):
    return _native.with_binding(fn, "class")


class object:
    def __new__(cls):
        return _native.new_instance(cls)

    def __init__(self):
        pass

    def __init_subclass__(cls):
        pass

    def __setattr__(self, name, value):
        _native.store_attribute(self, name, value)

    def __instancecheck__(cls, value):
        return True


class NoneType:
    def __new__(cls):
        return None


class NotImplementedType:
    pass


class _Opaque:
    """The class of modules and slices."""


class _Iterator:
    def __iter__(self):
        return self

    def __next__(self):
        return self.send(None)

    def send(self, value):
        has_yielded, item = _native.resume(self, value, None, False)
        if not has_yielded:
            stop = StopIteration() if item is None else StopIteration(item)
            raise stop
        return item


Ellipsis = _Opaque()
NotImplemented = NotImplementedType()
_TRACEBACK = _Opaque()


class type:
    def __new__(cls, value):
        return _native.type_of(value)

    def __getitem__(self, key):
        return self.__class_getitem__(key)

    def __iter__(self):
        return iter(self.__class_iter__())

    def __len__(self):
        return len(list(self))

    def __contains__(self, member):
        if not isinstance(member, self) or member not in self.__members__.values():
            _native.fail("takes only a member here, since Python's releases differ on other values")
        return True


class function:
    @property
    def __name__(self):
        name = _native.signature(self)[0]
        if name == "_nameless":
            _native.refuse("a functools.partial has no name")
        return "<lambda>" if name == "lambda" else name

    @property
    def arg_names(self):
        return _native.signature(self)[1:]

    @property
    def fn(self):
        return self

    def setter(self, fn):
        return _native.with_setter(self, fn)


class _Inherited:
    def __getattr__(self, name):
        return _native.inherited(self._start, self._owner, name)


class super:
    def __new__(cls, start, owner):
        inherited = _native.new_instance(_Inherited)
        inherited._start, inherited._owner = start, owner
        return inherited


class _Numbers:
    """What a range and a slice of one have in common."""

    def __iter__(self):
        return self._items

    def __len__(self):
        return len(self._items)

    def __getitem__(self, index):
        found = self.__iter__()[index]
        if isinstance(found, int):
            return found
        part = _Numbers()
        part._items = found
        return part

    def __eq__(self, other):
        return tuple(self) == tuple(other) if isinstance(other, _Numbers) else NotImplemented


class range(_Numbers):
    _loops_at_run_time = True

    def __init__(self, arg1, arg2=None, step=None):
        self.start, self.stop = (0, arg1) if arg2 is None else (arg1, arg2)
        self.step = 1 if step is None else step
        if isinstance(step, int) and step == 0:
            _native.fail("needs a step that is not zero")

    def __iter__(self):
        return _native.count(self.start, self.stop, self.step)

    def __len__(self):
        return max(0, -((self.start - self.stop) // self.step))


def issubclass(cls, parents):
    parents = parents if isinstance(parents, tuple) else (parents,)
    return any(parent in cls.__mro__ for parent in parents)


def callable(value):
    return isinstance(value, (function, type)) or hasattr(type(value), "__call__")


def repr(value):
    return _native.to_repr(value)


def print(*values, **options):
    if _native.is_called_from_kernel():
        from triton.language import device_print

        device_print(*values, **options)
    elif not _native.is_in_kernel():
        for value in values:
            # The user's own methods may have effects.
            if not isinstance(value, type) and hasattr(value, "__str__") | hasattr(value, "__repr__"):
                str(value)


class _Namespace:
    _is_mutable = True

    def __init__(self, module):
        self._module = module

    def __getitem__(self, name):
        if name not in self:
            _native.refuse(f"there is no global '{name}' yet")
        return getattr(self._module, name)

    def __setitem__(self, name, value):
        setattr(self._module, name, value)

    def __contains__(self, name):
        return _native.own_attribute(self._module, name, _TRACEBACK) is not _TRACEBACK

    def get(self, name, default=None):
        return self[name] if name in self else default

    def update(self, entries=(), **named):
        for name, value in dict(entries, **named).items():
            self[name] = value


def globals():
    return _Namespace(_native.callers_module())


def __import__(name):
    _import_module(name)
    return _import_module(name.split(".")[0])
