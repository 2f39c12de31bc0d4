"""Top-level patterns that give the constant X: CPython's value, or a refusal at the line that uses it.

`vendor` is a package that the frontend cannot find.
"""

import re
import subprocess
from pathlib import Path
from typing import Any

import host_programs
import pytest

# A program that hides the built-ins must be refused for its X, and not for this `repr`.
KERNEL = """
from builtins import repr
SHOWN = repr(X)
import triton
import triton.language as tl
@triton.jit
def kernel():
    tl.static_print(SHOWN)
"""

WRAP = "from triton.language import constexpr\n"

AGREEING = {
    "wraps-attributes": "import functools\ndef g(): pass\ng.k = 3\nX = functools.wraps(g)(lambda: 0).k",
    "abstract-base": "import abc\nclass A(abc.ABC): pass\nX = isinstance(3, abc.ABC), isinstance(A(), abc.ABC)",
    "one-logger": "import logging\nX = logging.getLogger('a') is logging.getLogger('a')",
    "alias": 'table = {"a": {"n": 1}}\ninner = table["a"]\ninner["n"] = 7\nX = table',
    "standard-import": "try:\n    import json\n    X = 7\nexcept ImportError:\n    X = 1",
    "find-spec": 'import importlib.util\nX = importlib.util.find_spec("json") is not None',
    "late-binding": "X = [f() for f in [lambda: i for i in range(3)]]",
    "index-once": "calls, table = [], {0: 1}\ntable[calls.append(1) or 0] += 1\nX = calls, table",
    "decorator-order": "X = []\ndef tag(n):\n    X.append(n)\n    return id if n < 0 else lambda f: f\n"
    "@tag(1)\n@tag(2)\ndef f(a=X.append(3)): pass",
    "growing-list": "X = [1]\nfor n in X:\n    if n < 9: X.append(2 * n)",
    "spent-generator": "squares = (i * i for i in range(4))\nX = next(squares), sum(squares), sum(squares)",
    "endless-generator": "def powers():\n    n = 1\n    while True:\n        yield n\n        n *= 2\n"
    "X = next(n for n in powers() if n > 100)",
    "send": "def total():\n    n = 0\n    while n < 5:\n        step = yield n\n        n += step\n    return n\n"
    "def outer():\n    n = yield from iter([1, 2])\n    yield n\n"
    "g = total()\nX = next(g), g.send(3), list(outer())",
    "match": "import dataclasses\n@dataclasses.dataclass\nclass P:\n    x: int\n    y: int = 0\n"
    "def f(v):\n    match v:\n        case 0 | -1 | None: return 'small'\n        case str() as s: return s\n"
    "        case (a, *r) if r: return r\n        case {'k': k, **r}: return k, r\n"
    "        case P(1, y=y): return y\n        case int(n): return n\n        case _: return 'other'\n"
    "X = [f(v) for v in (-1, 'ab', [1, 2], [1], {'k': 1, 'j': 2}, P(1, 5), P(2), 9, 2.5)]",
    "diamond": "class A:\n    def f(self): return 'A'\nclass B(A):\n    def f(self): return 'B' + super().f()\n"
    "class C(A):\n    def f(self): return 'C' + super().f()\nclass D(B, C): pass\nX = D().f(), isinstance(1, object)",
    "private-names": "class A:\n    __n = 1\n    def a(self): return self.__n\nclass B(A):\n    __n = 2\nX = B().a()",
    "singleton": "class S:\n    one = None\n    def __new__(cls, n):\n"
    "        cls.one = cls.one or super().__new__(cls)\n        return cls.one\n"
    "    def __init__(self, n): self.n = n\na = S(1)\nS(2)\nX = a.n",
    "subclass-hook": "class A:\n    seen = []\n    def __init_subclass__(cls, n=0): cls.seen.append(n)\n"
    "class B(A, n=4): pass\nX = A.seen",
    "cache": "import functools\nn = 1\n@functools.lru_cache(maxsize=None)\ndef f(): return n\nf()\nn = 2\nX = f()",
    "function-attribute": "def f():\n    f.calls += 1\nf.calls = 0\nf(); f()\nX = f.calls",
    "default-dict": "from collections import defaultdict\nd = defaultdict(list)\nd[1].append(2)\nd[3]\nX = dict(d)",
    "namespace": "from types import SimpleNamespace\nn = SimpleNamespace(a=1)\nn.a += 1\nX = n.a, hasattr(n, 'b')",
    "operator-methods": "class A: pass\n"
    "for s in 'add sub mul truediv floordiv mod pow matmul lshift rshift and or xor'.split():\n"
    "    for n in s, 'r' + s, 'i' + s: setattr(A, f'__{n}__', lambda *_, n=n: n)\n"
    "for n in 'eq ne lt le gt ge pos neg invert'.split(): setattr(A, f'__{n}__', lambda *_, n=n: n)\n"
    "a = A()\nX = [+a, -a, ~a] + [(x + y, x - y, x * y, x / y, x // y, x % y, x ** y, x @ y, x << y, x >> y,\n"
    "    x & y, x | y, x ^ y, x == y, x != y, x < y, x <= y, x > y, x >= y) for x, y in ((a, 1), (1, a))]\n"
    "a //= 1\nX.append(a)",
    "deleted-parts": "class C: pass\nc, xs = C(), [1, 2, 3]\nc.n = 1\ndel c.n, xs[1]\nX = hasattr(c, 'n'), xs",
    "deleted": "n = 1\ndel n\ntry:\n    X = n\nexcept NameError:\n    X = 2",
    "finally": "def f():\n    try: return 1\n    finally: log.append(2)\nlog = []\nX = f(), log",
    "own-exception": "class E(ValueError):\n    def __init__(self, n):\n        super().__init__(f'got {n}')\n"
    "try: raise E(3)\nexcept ValueError as error: X = str(error), error.args",
    "kinds-differ": "X = (1, 2) == [1, 2], 1 is True, 2**53 + 1 == 2.0**53, 10**30 / (10**15 + 1), round(2.675, 2)",
    "bits": 'X = bin(-5), hex(255), oct(8), int("0b11", 2), list(b"a\\xff"), (258).to_bytes(2, "big").hex()',
    "math-errors": "import math\ntry: X = math.sqrt(-1)\nexcept ValueError: X = 0",
    "star-import": "pi = 3\nfrom math import *\nX = pi, pow(2, 3)",
    "globals": "import sys\nglobals()['X'] = 4\nX += 'sys' in globals()",
}

# What the unknown parts of these do cannot matter.
SURVIVING = {
    "constexpr-value": (
        WRAP + "C = constexpr(4)\nX = (C * 2).value, int(C), [0, 1][C > 2], C is None",
        (8, 4, 1, False),
    ),
    "equal-configs": ("from triton import Config\nX = len({Config({'N': 1}), Config({'N': 1}), Config({})})", 2),
    "read-only": ("sizes = [4, 8]\nvendor.zeros(sizes[0], len(sizes))\nX = sizes", [4, 8]),
    "before": ("sizes = [4]\nX = len(sizes)\nvendor.touch(sizes)", 1),
    "after": ("X = vendor.count()\nX = 5", 5),
    "other-field": (
        "class C:\n    def __init__(self):\n        self.d = vendor.device()\n        self.n = 3\nX = C().n",
        3,
    ),
    "reading-method": (
        "class C:\n    n = 2\n    def size(self): return self.n\nc = C()\nvendor.f(c.size())\nX = c.n",
        2,
    ),
    "both-branches": ("if vendor.flag(): X = 2 * 8\nelse: X = 16", 16),
    "other-branch-raises": ("if vendor.flag(): X = 1\nelse: raise ValueError", 1),
    "both-returns": (
        "def f():\n    try:\n        import vendor\n        return 0\n    except Exception: return 0\nX = f()",
        0,
    ),
    "with": ("with vendor.no_grad():\n    X = 3", 3),
    "logging": ("def f():\n    vendor.log('hello')\n    return 6\nX = f()", 6),
    "other-variable": ("import os\nos.environ['A'] = vendor.name()\nX = os.getenv('TILEWRIGHT_UNSET', 1)", 1),
    "cached": ("import functools\n@functools.cache\ndef f(): return 2\nf()\nvendor.keep(f)\nX = f()", 2),
    "star-import-after-exec": ("from math import *\nexec('n = 3')\nfrom math import *\nX = pow(2, abs(-3))", 8.0),
    "builtin-imported-after-exec": ("exec('n = 3')\nfrom builtins import max\nX = max(2, 3)", 3),
    "builtin-after-listed-globals": ("__all__ = [name for name in globals()]\nX = max(2, 3)", 3),
    "builtin-after-exec-elsewhere": ("exec('max = min', {})\nX = max(2, 3)", 3),
    "read-frame": ("import sys\nX = [1]\nvendor.log(sys._getframe().f_globals.get('__name__'))", [1]),
    "deleted-yield": ("X = 1\ndel (yield)", 1),
    "local-namespace": ("X = 1\ndef f(a): vendor.run(**locals())\nf(2)", 1),
    "record": ("import dataclasses\n@dataclasses.dataclass\nclass C:\n    n: int = 4\nvendor.f(C(1))\nX = C().n", 4),
}

REFUSED = {
    "constexpr-type": WRAP + "X = isinstance(constexpr(4) * 2, int)",
    "constexpr-text": WRAP + "X = f'{constexpr(4)}'",
    "constexpr-none": WRAP + "X = constexpr(None) is None",
    "constexpr-key": WRAP + "X = {(4, 1): 1}.get((constexpr(4), 1))",
    "constexpr-member": WRAP + "X = constexpr(4) in {4, 8}",
    "constexpr-pattern": WRAP + "match constexpr(4):\n    case int(): X = 1\n    case _: X = 2",
    "constexpr-changed": WRAP + "C = constexpr(4)\nC.value = 8\nX = C.value",
    "unhashable-record": "import dataclasses\n@dataclasses.dataclass\nclass A: pass\nX = len({A()})",
    "partial-name": "import functools\nX = getattr(functools.partial(max, 1), '__name__', 0)",
    "warning-raises": "import warnings\nwarnings.simplefilter('error')\n"
    "try:\n    warnings.warn('')\n    X = 1\nexcept Exception: X = 2",
    "missing-import": "try:\n    import elsewhere\n    X = 1\nexcept ImportError:\n    X = 2",
    "missing-spec": 'import importlib.util\nX = importlib.util.find_spec("elsewhere") is None',
    "gap-under-try": "import math\ntry: X = math.nextafter(1, 2)\nexcept Exception: X = 1",
    "gap-in-import": "try: from math import nextafter as X\nexcept ImportError: X = 1",
    "gap-in-hasattr": "import math\nX = hasattr(math, 'nextafter')",
    "gap-in-getattr": "X = getattr('', 'casefold', None) is None",
    "gap-in-builtins": "try: X = complex and 1\nexcept NameError: X = 2",
    "gap-in-operator": "try: X = (-8) ** 0.5\nexcept Exception: X = 2",
    "device-query": "import triton\ntry: X = triton.runtime.driver.active.utils\nexcept Exception: X = 0",
    "maybe-bound": "if vendor.flag(): n = 1\ntry: X = n\nexcept NameError: X = 2",
    "maybe-hidden": "if vendor.flag():\n    def max(a, b): return 0\nX = max(1, 2)",
    "maybe-aliased": "X, other = [1], [2]\nsome = X if vendor.flag() else other\nsome.append(3)",
    "popped": "X = [1]\nstack = [X]\n(stack.pop(), vendor.flag())[0].append(2)",
    "half-run": "X = 0\ndef f():\n    global X\n    if vendor.flag(): return\n    X = 1\nf()",
    "callback": "def reset():\n    global X\n    X = 0\nvendor.keep(reset)\nX = 5\nvendor.fire()",
    "callback-before-list": "@vendor.keep\ndef grow(): X.append(1)\nX = []\nvendor.fire()",
    "closure": "def make():\n    n = [0]\n    return n, lambda: n.append(1)\nX, grow = make()\nvendor.call(grow)",
    "lazy-map": "X = []\nvendor.drain(map(X.append, (1, 2)))",
    "function-attribute": "def f(): pass\nX = f.items = []\nvendor.touch(f)",
    "super": "class A:\n    def set(self, n): self.n = n\nclass B(A):\n    def set(self): super().set(vendor.n)\n"
    "b = B()\nb.n = 1\nb.set()\nX = b.n",
    "frozen": "import dataclasses\n@dataclasses.dataclass(frozen=True)\nclass C:\n    n: int = 1\n"
    "    def __post_init__(self): object.__setattr__(self, 'n', vendor.n)\nX = C().n",
    "lost-operand": "xs = [1]\ndef f():\n    vendor.touch(xs)\n    return []\nX = xs + f()",
    "maybe-imported": "import helper\nif vendor.flag(): import patch\nhelper.LEVEL = 2\nimport patch\nX = helper.LEVEL",
    "exec": "X = 1\nexec('X = 2')",
    "globals": "X = 1\nglobals()[vendor.name()] = 2",
    "exec-hides-builtin": "exec('max = min')\nX = max(1, 2)",
    "exec-in-function-hides-builtin": "def f(): exec('max = min', globals())\nf()\nX = max(1, 2)",
    "exec-hides-class": "exec('int = float')\nX = int(3.5)",
    "exec-runs-itself": "text = 'exec(text)'\nexec(text)\nX = max(1, 2)",
    "exec-renamed": "run = exec\nX = 1\nrun('X = 2')",
    "exec-of-builtins": "import builtins\nX = 1\nbuiltins.exec('X = 2')",
    "eval-of-unknown": "X = 1\neval(vendor.text())",
    "unknown-key-hides-builtin": "for name in vendor.names(): globals()[name] = min\nX = max(1, 2)",
    "unknown-builtin-set": "import builtins\nsetattr(builtins, vendor.name(), min)\nX = max(1, 2)",
    "kept-frame-globals": "import sys\nX = 1\nnames = sys._getframe().f_globals\nnames['X'] = 2",
    "default-hides-builtin": "globals().setdefault('max', min)\nX = max(1, 2)",
    "default-gives-list": "X = []\nglobals().setdefault('X', []).append(1)",
    "eval-assigns": "X = 1\neval('(X := 2)')",
    "callers-globals": "import sys\nX = 1\ndef export(name): sys._getframe(1).f_globals[name] = 2\nexport('X')",
    "frames-globals": "import inspect\nX = 1\ninspect.currentframe().f_globals.update(X=2)",
    "functions-globals": "X = 1\ndef f(): pass\nf.__globals__['X'] = 2",
    "own-module": "import sys\nX = 1\nsetattr(sys.modules[__name__], 'X', vendor.n)",
    "star-import": "X = 1\nfrom vendor import *",
    "partial-star-import": "X = 1\nfrom os import *",
    "skipped-star-import": "from math import *\nfor _ in vendor.items(): from vendor import *\nX = sqrt(4)",
    "exec-after-star-import": "from math import *\nexec('pi = 3')\nX = pi",
    "globals-after-star-import": "from math import *\nglobals().update(vendor.names())\nX = sqrt(4)",
    "exec-after-hidden-builtin": "from math import *\nexec('n = 3')\nX = pow(2, 3)",
    "kept-exec-before-star-import": "vendor.keep(lambda: exec('pi = 3', globals()))\nfrom math import *\n"
    "vendor.fire()\nX = pi",
    "hidden-builtin-class": "from triton.language import *\nfrom vendor import *\nX = range and 1",
    "deleted-star-import": "from math import *\ndel pow\nX = pow(2, 3)",
    "maybe-deleted-star-import": "from math import *\nif vendor.flag(): del pow\nX = pow(2, 3)",
    "swallowed": "X = 1\nwith vendor.manager():\n    vendor.fail()\n    X = 2",
    "environment": "import os\nos.environ['N'] = vendor.name()\nX = os.getenv('N')",
    "star-imported-environment": "from os import *\nimport os\nenviron['N'] = vendor.name()\nX = os.getenv('N')",
    "dotenv": "import os, dotenv\ndotenv.load_dotenv()\nX = os.getenv('N')",
    "starred-deletion": "X = {(0,): 1, 0: 2}\ndel X[*(0,)]",
    "starred-update": "X = {(): 1}\nX[*()] += 1",
    "set-order": "X = list({8, 1})",
    "float-sum": "X = sum([0.1] * 10)",
    "identity": "n = 1000\nX = n is n + 0",
    "message": "try: 1 / 0\nexcept Exception as error: X = str(error)",
    "release": "import sys\nX = sys.version_info >= (3, 12)",
    "abstract": "import abc\nclass C(abc.ABC): f = abc.abstractmethod(lambda: 0)\n"
    "try: X = C() and 1\nexcept TypeError: X = 2",
    "slots": "class C: __slots__ = ()\nc = C()\ntry: X = c.n = 1\nexcept AttributeError: X = 2",
    "keyword-twice": "try: X = dict(a=1, **{'a': 2})\nexcept TypeError: X = 2",
    "made-up-class": "X = type({}.keys()).__name__",
    "member-or-number": "import enum\nclass M(enum.IntEnum): A = 1\nif vendor.flag(): X = M.A\nelse: X = 1",
    "member-method": "import enum\nX = []\nclass M(enum.IntEnum):\n    A = 1\n    def note(self): X.append(1)\n"
    "vendor.call(M.A.note)",
    "environment-in-branch": "import os\nif vendor.flag(): os.environ['N'] = '1'\nX = os.getenv('N')",
    "first-imported-in-branch": "if vendor.flag():\n    import helper\n    helper.bump()\n"
    "import helper\nX = helper.LEVEL",
    "list-imported-in-branch": "if vendor.flag():\n    import helper\n    helper.SHARED.append(1)\n"
    "from helper import SHARED as X",
    "metaclass": "class C(metaclass=vendor.Meta): n = 1\nX = C.n",
    "descriptor": "class D:\n    def __get__(self, owner, cls): return 2\nclass C: n = D()\nX = C.n == 2",
    "dropped-generator": "X = []\ndef g():\n    try: yield 1\n    finally: X.append(1)\nnext(g())",
    "many-doubts": "try:\n" + "    vendor.f()\n" * 4000 + "    X = 1\nexcept Exception: pass",
    "endless": "X = 0\nwhile True: X += 1",
}


def compile_program(tool: str, folder: Path, program: str) -> subprocess.CompletedProcess[str]:
    host_programs.write_modules(folder)
    source = folder / "kernel.py"
    source.write_text(f"import vendor\n{program}{KERNEL}")
    return subprocess.run([tool, "compile", source, "--target=interpreter"], capture_output=True, text=True)


def check_value(done: subprocess.CompletedProcess[str], expected: Any) -> None:
    assert done.returncode == 0, done.stderr
    assert done.stderr.splitlines()[0].partition("remark: ")[2] == repr(expected)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("name", AGREEING)
def test_agrees_with_cpython(tool: str, tmp_path: Path, name: str) -> None:
    names: dict[str, Any] = {}
    exec(AGREEING[name], names)
    check_value(compile_program(tool, tmp_path, AGREEING[name]), names["X"])


@pytest.mark.parametrize("name", SURVIVING)
def test_survives_unknown_code(tool: str, tmp_path: Path, name: str) -> None:
    program, expected = SURVIVING[name]
    check_value(compile_program(tool, tmp_path, program), expected)


@pytest.mark.parametrize("name", REFUSED)
def test_is_refused_where_it_is_used(tool: str, tmp_path: Path, name: str) -> None:
    done = compile_program(tool, tmp_path, REFUSED[name])
    line = (tmp_path / "kernel.py").read_text().count("\n")
    assert done.returncode == 1
    assert re.search(rf"kernel.py:{line}:\d+: error: 'SHOWN' cannot be computed at compile time", done.stderr)
    assert re.search(r"kernel.py:\d+:\d+: note: it depends on this", done.stderr)
