"""RISC-V's extensions for small floats, and the choice of a QEMU that has them."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import triton
import triton.language as tl
from launcher import LaunchError
from ml_dtypes import bfloat16

pytestmark = pytest.mark.targets("riscv64-rvv")

F16_CONVERSIONS = {"vfwcvt.f.f.v", "vfncvt.f.f.w"}
BF16_CONVERSIONS = {"vfwcvtbf16.f.f.v", "vfncvtbf16.f.f.w"}


def list_mnemonics(run, *flags):
    return set(re.findall(r"^\t([a-z][\w.]*)", run.compile_again(*flags).stdout, re.MULTILINE))


@triton.jit
def multiply_add(x_ptr, y_ptr, out_ptr, scale):
    i = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    x, y = tl.load(x_ptr + i), tl.load(y_ptr + i)
    first = tl.load(y_ptr) * scale.to(x.dtype)
    tl.store(out_ptr + i, x * y + first, i > 0)
    tl.store(out_ptr, first)


def check_multiply_add(run, dtype, *flags):
    """On every value of the type. NumPy rounds after each operation."""
    x = np.arange(1 << 16, dtype=np.uint16).view(dtype)
    y = np.random.default_rng(0).normal(size=x.size).astype(dtype)
    out = np.zeros_like(x)
    run(multiply_add, [64], x, y, out, 1.3, flags=flags, enable_fp_fusion=dtype is bfloat16)
    first = y[0] * dtype(1.3)
    with np.errstate(all="ignore"):
        want = np.append(first, (x * y + first)[1:])
    np.testing.assert_array_equal(out.astype(np.float32), want.astype(np.float32))


@pytest.mark.parametrize(
    ("flag", "dtype", "instructions"),
    [
        ("--features=+zvfhmin", np.float16, F16_CONVERSIONS),
        ("--features=+rva23u64", np.float16, {*F16_CONVERSIONS, "fcvt.h.s"}),
        ("--features=+zvfbfmin", bfloat16, BF16_CONVERSIONS),
        ("--features=+zvbb", bfloat16, {"vwsll.vi"}),
        ("--features=+rva23u64", bfloat16, {"vwsll.vi"}),
        ("--cpu=spacemit-x100", bfloat16, {*BF16_CONVERSIONS, "fcvt.bf16.s"}),
        ("--cpu=spacemit-a100", bfloat16, BF16_CONVERSIONS),
    ],
)
def test_conversions_take_one_instruction_and_each_operation_rounds(run, flag, dtype, instructions):
    check_multiply_add(run, dtype, flag)
    assert instructions <= list_mnemonics(run, flag)


def test_zvfh_alone_computes_on_halves(run):
    check_multiply_add(run, np.float16, "--features=+zvfh")
    assert re.search(r"fmul .*x half>", run.compile_again("--features=+zvfh", stage="llir").stdout)


def test_the_a100_is_tuned_for_long_vectors_but_runs_on_short_ones(run):
    check_multiply_add(run, np.float16, "--cpu=spacemit-a100", "--vlen=128")
    assert "registerBits = 1024" in run.compile_again("--cpu=spacemit-a100", stage="linalg").stdout


def test_code_for_longer_vectors_is_refused(run):
    with pytest.raises(LaunchError, match="at least 512 bits, so it cannot run with --vlen=256"):
        check_multiply_add(run, np.float16, "--features=+zvl512b")


@pytest.fixture
def only_old_qemu(run, tool, tmp_path, monkeypatch):
    """Moves the tool away from the newer QEMU beside it. The one on PATH says that it is 7.2."""
    run.tool = shutil.copy(tool, tmp_path)
    stand_in = tmp_path / "qemu-riscv64"
    real = shutil.which(stand_in.name)
    stand_in.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo version 7.2.0 || exec {real} "$@"\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.usefixtures("only_old_qemu")
def test_only_the_instructions_in_use_need_a_newer_qemu(run, tool, monkeypatch):
    check_multiply_add(run, bfloat16, "--cpu=spacemit-x60")
    check_multiply_add(run, np.float16, "--features=+zvfbfmin")
    with pytest.raises(LaunchError, match=r"instruction vfwcvtbf16.f.f.v, which QEMU 7.2 cannot run; put qemu-riscv64"):
        check_multiply_add(run, bfloat16, "--features=+zvfbfmin")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{Path(tool).parents[1] / 'libexec/tilewright'}")
    check_multiply_add(run, bfloat16, "--features=+zvfbfmin")


@triton.jit
def product(a_ptr, b_ptr, c_ptr, m, n, TRANSPOSED: tl.constexpr):
    rows, columns, depth = tl.arange(0, 16)[:, None], tl.arange(0, 64)[None, :], tl.arange(0, 32)
    a = tl.load(a_ptr + rows * 32 + depth[None, :], rows < m)
    if TRANSPOSED:
        b = tl.trans(tl.load(b_ptr + tl.trans(columns) * 32 + depth[None, :], tl.trans(columns) < n))
    else:
        b = tl.load(b_ptr + depth[:, None] * n + columns, columns < n)
    tl.store(c_ptr + rows * n + columns, tl.dot(a, b), (rows < m) & (columns < n))


@pytest.mark.parametrize(("rows", "transposed"), [(13, False), (13, True), (1, True)])
@pytest.mark.parametrize(
    ("feature", "dtype", "instruction"),
    [
        ("zvfbfwma", bfloat16, "vfwmaccbf16.vf"),
        ("zvfbfmin", bfloat16, "vfwcvtbf16.f.f.v"),
        ("zvfh", np.float16, "vfwmacc.vf"),
        ("rva23u64", np.float16, "vfwcvt.f.f.v"),
    ],
)
def test_dots(run, feature, dtype, instruction, rows, transposed):
    a, b = (np.random.default_rng(0).integers(-128, 128, shape) for shape in [(rows, 32), (32, 45)])
    c, flag = np.zeros((rows, 45), np.float32), f"--features=+{feature}"
    stored = (b.T if transposed else b).astype(dtype, order="C")
    run(product, [1], a.astype(dtype), stored, c, rows, 45, TRANSPOSED=transposed, flags=[flag])
    np.testing.assert_array_equal(c, a @ b)
    assert instruction in list_mnemonics(run, flag)
