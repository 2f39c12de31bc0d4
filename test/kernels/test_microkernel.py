"""Dots through a microkernel that a plug-in supplies: test/backends/common/cpu/PackedBackend.cpp."""

import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import triton
import triton.language as tl
from launcher import Launcher

pytestmark = pytest.mark.targets("host", "riscv64-rvv")

TYPES = [(np.int8, np.int32), (ml_dtypes.bfloat16, np.float32)]
# The plug-in's microkernel leaves this in the IR, and the default one does not.
PACKED_ROW = "-> vector<8xi16>"


@pytest.fixture
def load(tool):
    return f"--load-backend={Path(tool).parents[1] / 'test/libpacked-backend.so'}"


@pytest.fixture
def run(tool, target, tmp_path):
    return Launcher(tool, f"{target}-packed", tmp_path)


@triton.jit
def matmul(a_ptr, b_ptr, c_ptr, m, n, k, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr, ADDS: tl.constexpr):
    rows, columns = tl.arange(0, M)[:, None], tl.arange(0, N)[None, :]
    c_tile, is_valid = c_ptr + rows * n + columns, (rows < m) & (columns < n)
    a = tl.load(a_ptr + rows * k + tl.arange(0, K)[None, :], (rows < m) & (tl.arange(0, K)[None, :] < k))
    b = tl.load(b_ptr + tl.arange(0, K)[:, None] * n + columns, (tl.arange(0, K)[:, None] < k) & (columns < n))
    if ADDS:
        c = tl.dot(a, b, tl.load(c_tile, is_valid), out_dtype=c_ptr.dtype.element_ty)
    else:
        c = tl.dot(a, b, out_dtype=c_ptr.dtype.element_ty)
    tl.store(c_tile, c, is_valid)


def check_matmul(run, load, types, tile, valid, *, adds=True):
    """Returns the IR of the `vector` stage. The operands are small integers, so every sum is exact."""
    (m, n, k), (operand, result) = valid, types
    a, b, c = (
        np.random.default_rng(seed).integers(-128, 128, size) for seed, size in enumerate([(m, k), (k, n), (m, n)])
    )
    got = c.astype(result)
    constants = dict(zip("MNK", tile, strict=True), ADDS=adds)
    run(matmul, [1], a.astype(operand), b.astype(operand), got, m, n, k, flags=[load], **constants)
    np.testing.assert_array_equal(got, a @ b + c * adds)
    return run.compile_again(load, stage="vector").stdout


@pytest.mark.parametrize("types", TYPES)
@pytest.mark.parametrize(
    ("tile", "valid", "adds"),
    [
        ((16, 32, 32), (16, 32, 32), True),
        ((16, 32, 32), (14, 19, 21), True),
        ((16, 32, 32), (1, 3, 2), False),
        ((2, 4, 4), (2, 4, 4), True),
    ],
    ids=["whole", "masked", "less-than-a-block", "tile-smaller-than-a-block"],
)
def test_packed_products(run, load, types, tile, valid, adds):
    assert PACKED_ROW in check_matmul(run, load, types, tile, valid, adds=adds)


@pytest.mark.parametrize(("types", "rows"), [((np.float16, np.float32), 16), (TYPES[0], 1), (TYPES[1], 1)])
def test_declined_types_and_shapes_take_the_default(run, load, types, rows):
    assert PACKED_ROW not in check_matmul(run, load, types, (rows, 32, 32), (rows, 19, 21))


def test_a_printed_pipeline_replays(run, load, tool):
    want = check_matmul(run, load, TYPES[1], (16, 32, 32), (14, 19, 21))

    def optimize(text, *flags):
        command = [Path(tool).with_name("tilewright-opt"), load, *flags]
        return subprocess.run(command, input=text, capture_output=True, text=True, check=True)

    text = run.compile_again(load, stage="ttir").stdout
    for stage in ("linalg", "vector"):
        printed = optimize(text, f"--{run.target}-{stage}", "--dump-pass-pipeline").stderr
        pipeline = printed[printed.index("builtin.module(") :].split("\n\n")[0]
        text = optimize(text, f"--pass-pipeline={pipeline}").stdout
    assert PACKED_ROW in text
    assert text == optimize(want).stdout
