"""Gives each test `run`, which launches a kernel, once for every target."""

import functools
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from launcher import Launcher


def leave_undecorated(function=None, *args, **kwargs):
    return function if callable(function) else lambda function: function


# Kernels stand beside their tests. Tilewright reads them from the file, so Python only has to get past them.
triton = mock.MagicMock(jit=leave_undecorated, autotune=leave_undecorated, heuristics=leave_undecorated)
for name in ("triton", "triton.language", "triton.language.extra", "triton.language.extra.libdevice"):
    sys.modules[name] = functools.reduce(getattr, name.split(".")[1:], triton)


def pytest_addoption(parser):
    parser.addoption("--tool", default=Path(__file__).parents[2] / "build/bin/tilewright")
    parser.addoption("--target", action="append", help="run on this target only; may be repeated")
    parser.addoption("--host-programs", type=int, default=40, help="how many of each kind to compare with CPython")
    parser.addoption("--first-host-program", type=int, default=0, help="the seed of the first of those")


@functools.cache
def list_targets(tool):
    """Whether each can run here. The NVIDIA targets need a GPU."""
    listing = subprocess.run([tool, "targets"], capture_output=True, text=True, check=True).stdout
    return {entry.split()[0]: "cannot run:" not in entry for entry in re.split(r"\n(?=\S)", listing)}


def pytest_generate_tests(metafunc):
    if "target" not in metafunc.fixturenames:
        return
    marker = metafunc.definition.get_closest_marker("targets")
    can_run = list_targets(metafunc.config.getoption("tool"))
    chosen = metafunc.config.getoption("target") or [target for target in can_run if can_run[target]]
    metafunc.parametrize("target", [target for target in (marker.args if marker else can_run) if target in chosen])


@pytest.fixture
def tool(request):
    return str(request.config.getoption("tool"))


@pytest.fixture
def run(tool, target, tmp_path):
    return Launcher(tool, target, tmp_path)


@pytest.fixture
def interpret(tool, tmp_path):
    """Like `run`, but always on the interpreter."""
    return Launcher(tool, "interpreter", tmp_path)


@pytest.fixture
def transform(tool):
    """Gives the text of a module after the passes of `tilewright-opt` that the flags name."""

    def run_passes(text, *flags):
        done = subprocess.run([f"{tool}-opt", *flags], input=text, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run_passes
