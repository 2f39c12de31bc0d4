"""SpacemiT's matrix extension: the microkernel for int8 dots, and the runner's emulation of its instructions."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import triton
import triton.language as tl
from launcher import LaunchError

pytestmark = pytest.mark.targets("riscv64-rvv")

IME = "--features=+xsmtvdot"
FLAGS = {256: [IME], 1024: [IME, "--cpu=spacemit-a100"]}


def random_bytes(shape, seed):
    return np.random.default_rng(seed).integers(-128, 128, shape).astype(np.int8)


@triton.jit
def matmul(a_ptr, b_ptr, c_ptr, m, n, k, b_row, b_column, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows, columns = tl.program_id(0) * M + tl.arange(0, M)[:, None], tl.arange(0, N)[None, :]
    is_valid = (rows < m) & (columns < n)
    acc = tl.load(c_ptr + rows * n + columns, is_valid)
    for done in range(0, k, K):
        ks = done + tl.arange(0, K)
        a = tl.load(a_ptr + rows * k + ks[None, :], (rows < m) & (ks[None, :] < k), other=0)
        b = tl.load(b_ptr + ks[:, None] * b_row + columns * b_column, (ks[:, None] < k) & (columns < n), other=0)
        acc = tl.dot(a, b, acc, out_dtype=tl.int32)
    tl.store(c_ptr + rows * n + columns, acc, is_valid)


def check_matmul(run, tile, sizes, *flags, transposed=False):
    m, n, k = sizes
    a, b, c = random_bytes((m, k), 0), random_bytes((k, n), 1), random_bytes((m, n), 2).astype(np.int32)
    want = c + a.astype(np.int32) @ b
    stored, strides = (b.T.copy(), (1, k)) if transposed else (b, (n, 1))
    constants = dict(zip("MNK", tile, strict=True))
    run(matmul, [-(-m // tile[0])], a, stored, c, m, n, k, *strides, flags=[*flags, "--threads=2"], **constants)
    np.testing.assert_array_equal(c, want)


@pytest.mark.parametrize("vlen", FLAGS)
@pytest.mark.parametrize(
    ("tile", "sizes", "transposed"),
    [
        ((32, 64, 32), (64, 64, 64), False),
        ((32, 64, 64), (51, 45, 205), False),
        ((32, 64, 64), (51, 45, 205), True),
        ((16, 16, 32), (1, 3, 2), False),
        ((4, 4, 16), (7, 4, 21), False),
    ],
    ids=["whole", "masked", "transposed", "less-than-a-block", "small-tile"],
)
def test_products(run, vlen, tile, sizes, transposed):
    check_matmul(run, tile, sizes, *FLAGS[vlen], f"--vlen={vlen}", transposed=transposed)
    assert "smt.vmadot" in run.compile_again(*FLAGS[vlen]).stdout


@triton.jit
def unrolled(a_ptr, b_ptr, c_ptr):
    tile = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    acc = tl.zeros((32, 32), tl.int32)
    for step in tl.static_range(12):
        acc = tl.dot(tl.load(a_ptr + step * 1024 + tile), tl.load(b_ptr + tile), acc, out_dtype=tl.int32)
    tl.store(c_ptr + tile, acc)


def test_unrolled_products_still_check_the_vector_length(run):
    a, b, c = random_bytes((12, 32, 32), 0), random_bytes((32, 32), 1), np.zeros((32, 32), np.int32)
    run(unrolled, [1], a, b, c, flags=[IME, "--vlen=256"])
    np.testing.assert_array_equal(c, a.sum(0) @ b)
    with pytest.raises(LaunchError, match="exactly 256 bits"):
        run(unrolled, [1], a, b, c, flags=[IME, "--vlen=512"])


def test_the_benchmark_takes_under_half_the_cycles(tool, target):
    def model_cycles(*flags):
        launch = Path(__file__).parents[2] / "bench/cpu/kernels/gemm-int8/launch.json"
        command = [tool, "compare", launch, f"--target={target}", "--cpu=spacemit-x60", "--format=json", *flags]
        (column,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["columns"]
        assert column["verdict"] == "right"
        return next(figure["value"] for figure in column["figures"] if figure["name"] == "whole launch, cycles")

    # At best, one instruction makes 128 of the products in each cycle.
    assert 256**3 / 128 < model_cycles(IME) < model_cycles() / 2


def test_the_unit_is_used_only_on_request_and_not_for_one_row(run):
    check_matmul(run, (16, 16, 32), (16, 16, 32), "--cpu=spacemit-x60")
    assert "vmadot" not in run.compile_again("--cpu=spacemit-x60").stdout
    check_matmul(run, (1, 16, 32), (1, 16, 32), IME)
    assert "vmadot" not in run.compile_again(IME).stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([IME, "--vlen=128"], "at least 256 bits"),
        ([IME, "--vlen=512"], r"test_riscv_ime.py:\d+.*needs a vector length of exactly 256 bits"),
        ([IME, "--vlen=1024"], "needs a vector length of exactly 256 bits"),
        ([*FLAGS[1024], "--vlen=256"], "at least 1024 bits"),
        ([IME, "--cpu=sifive-x280"], "needs a vector length of 256 or 1024 bits"),
    ],
)
def test_other_vector_lengths_are_refused(run, flags, message):
    with pytest.raises(LaunchError, match=message):
        check_matmul(run, (16, 16, 32), (16, 16, 32), *flags)


@triton.jit
def run_instruction(a_ptr, b_ptr, c_ptr, TEXT: tl.constexpr):
    clobbers: tl.constexpr = "~{v4},~{v5},~{v7},~{v30},~{v31},~{memory}"
    tl.inline_asm_elementwise(TEXT, "=&r,r,r,r," + clobbers, [a_ptr, b_ptr, c_ptr], tl.int64, False, 1)


def emulate(run, instruction, vlen, a, b, c, *, group="m1"):
    lines = ["vl2r.v v4, ($1)", "vl1r.v v7, ($2)", "vl2r.v v30, ($3)", f"vsetvli $0, zero, e8, {group}, ta, ma"]
    text = "\n".join([*lines, instruction, "vs2r.v v30, ($3)"])
    run(run_instruction, [1], a, b, c, TEXT=text, flags=[IME, f"--vlen={vlen}"])


@pytest.mark.parametrize(
    ("vlen", "slide", "signs"),
    [(256, 0, ""), (256, 0, "u"), (1024, 0, "su"), (256, 1, "us"), (1024, 2, ""), (256, 3, "su")],
)
def test_the_emulation_follows_the_specification(run, vlen, slide, signs):
    side, depth = (4, 8) if vlen == 256 else (8, 16)
    a, b = random_bytes((2 * side, depth), 0), random_bytes((side, depth), 1)
    c = np.full((side, side), 2**31 - 1000, np.int32)
    lhs = a.view(np.uint8) if signs in ("u", "us") else a
    rhs = b.view(np.uint8) if signs in ("u", "su") else b
    want = c + lhs[slide : slide + side].astype(np.int32) @ rhs.T
    emulate(run, f"smt.vmadot{slide or ''}{signs} v30, v4, v7", vlen, a, b, c)
    np.testing.assert_array_equal(c, want)


@pytest.mark.parametrize(
    ("instruction", "vlen", "group"),
    [
        ("smt.vmadot v30, v4, v7", 256, "m2"),
        ("smt.vmadot v30, v4, v7", 512, "m1"),
        (".insn r 0x2b, 3, 0x71, x30, x31, x7", 256, "m1"),
    ],
    ids=["register-group", "vector-length", "overlap"],
)
def test_the_emulation_refuses_what_the_specification_does(run, instruction, vlen, group):
    with pytest.raises(LaunchError, match="an instruction that this machine or emulator lacks"):
        emulate(run, instruction, vlen, *(np.zeros(128, np.int8) for _ in range(3)), group=group)
