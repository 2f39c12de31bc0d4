from os.path import abspath

import _native

maxsize = 2**63 - 1
platform = "linux"
byteorder = "little"


def _refuse_release():
    _native.refuse("the release of Python is not known at compile time")


def _on_every_release(holds):
    def compare(self, other):
        answers = [holds((3, minor, micro, "final", 0), other) for minor in range(10, 15) for micro in (0, 99)]
        if any(answers) != all(answers):
            _refuse_release()
        return answers[0]

    return compare


class _Version:
    major = 3

    def __getitem__(self, index):
        return self.major if index == 0 else _refuse_release()

    __eq__ = _on_every_release(lambda a, b: a == b)
    __lt__ = _on_every_release(lambda a, b: a < b)
    __le__ = _on_every_release(lambda a, b: a <= b)
    __gt__ = _on_every_release(lambda a, b: a > b)
    __ge__ = _on_every_release(lambda a, b: a >= b)


class _FloatInfo:
    max = 1.7976931348623157e308
    min = 2.2250738585072014e-308
    epsilon = 2.0**-52


class _Modules:
    """Each entry that skipped code may have changed is a field. eval/ImportState.cpp reads them."""

    def __getitem__(self, name):
        _native.own_attribute(self, name, None)
        return _native.loaded_module(name)


class _SearchPath:
    """The folders that come before and after those that are searched anyway. eval/ImportState.cpp reads them."""

    _is_mutable = True
    _front = _back = ()
    __eq__ = __len__ = None

    def insert(self, index, folder):
        if index != 0:
            _native.fail("is evaluated only at the start of sys.path")
        self._front = (folder, *self._front)

    def append(self, folder):
        self._back = (*self._back, folder)

    def __contains__(self, folder):
        if folder in self._front + self._back or folder in map(abspath, _native.search_directories()[:-1]):
            return True
        if not folder.startswith("/") or "/lib/python" in folder:
            _native.refuse("the folders that Python itself puts in sys.path are not known at compile time")
        return False


version_info = _Version()
float_info = _FloatInfo()
modules = _modules = _Modules()
path = _path = _SearchPath()
