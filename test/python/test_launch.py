import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tilewright
import torch
import triton
import triton.language as tl
from triton.language.extra import libdevice
from triton.tools.tensor_descriptor import TensorDescriptor

MATMUL_SOFTMAX = Path(__file__).parents[2] / "bench/cpu/kernels/fused-matmul-softmax/kernel.py"


@triton.jit
def scale(x_ptr, y_ptr, n, stride, factor, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y_ptr + at, tl.load(x_ptr + at * stride, at < n) * factor, at < n)


def test_fused_matmul_softmax(target):
    spec = importlib.util.spec_from_file_location("matmul_softmax", MATMUL_SOFTMAX)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    a, b, c = torch.randn(50, 40), torch.randn(40, 60), torch.empty(50, 60)
    module.matmul_softmax[(2,)](a, b, c, 50, 60, 40, BLOCK_M=32, BLOCK_N=64, BLOCK_K=32)
    torch.testing.assert_close(c, torch.softmax(a @ b, 1), rtol=1e-4, atol=1e-6)


def test_numpy_views_with_negative_strides(target):
    x, y = np.arange(100, dtype=np.float32), np.zeros(20, np.float32)
    scale[(2,)](x[90::-3], y[1:], 19, -3, 0.5, BLOCK=16)
    np.testing.assert_array_equal(y, [0, *x[90::-3][:19] / 2])


def test_overlapping_arguments(target):
    x = torch.arange(40.0)
    scale[(1,)](x[3:], x[1:], 16, 1, 2.0, BLOCK=16)
    assert x.tolist() == [0, *range(6, 38, 2), *range(17, 40)]


@triton.jit
def combine(pair, descriptor, nothing, flag):
    at = tl.arange(0, 16)
    value = libdevice.tanh(tl.reshape(descriptor.load([1, 0]), 16)) + pair[1]
    tl.store(pair[0] + at, value, flag)


def test_tuples_descriptors_and_libdevice(target):
    x, y = torch.randn(4, 16), torch.zeros(16)
    combine[(1,)]((y, 2**40), TensorDescriptor.from_tensor(x, [1, 16]), None, False)
    assert not y.any()
    combine[(1,)]((y, 3), TensorDescriptor.from_tensor(x, [1, 16]), None, True)
    torch.testing.assert_close(y, x[1].tanh() + 3)


@triton.jit
def through_fp8e4b15(x_ptr):
    at = x_ptr + tl.arange(0, 4)
    tl.store(at, tl.load(at).to(tl.float8e4b15).to(tl.float32))


def test_fp8e4b15_rounds_and_saturates(host):
    x = torch.tensor([0.3, -1.07, 2.0**-17, -100])
    through_fp8e4b15[(1,)](x)
    assert x.tolist() == [0.3125, -1.125, 2.0**-17, -1.75]


def test_an_overrun_names_its_argument(target):
    tilewright.use(target, checked=True)
    with pytest.raises(tilewright.LaunchError, match="y_ptr"):
        scale[(1,)](torch.ones(64), torch.ones(32), 64, 1, 2.0, BLOCK=64)


@triton.jit(debug=True)
def complain(x_ptr):
    tl.device_print("x", tl.load(x_ptr))
    tl.device_assert(tl.load(x_ptr) > 7, "too small")


def test_prints_and_assertions(target, capsys):
    with pytest.raises(tilewright.LaunchError, match=r"test_launch.py:\d+:\d+: error: .*too small"):
        complain[(1,)](torch.tensor([7], dtype=torch.int32))
    assert "pid (0, 0, 0) idx () x: 7" in capsys.readouterr().out


@triton.jit
def foreign(x_ptr):
    x = tl.inline_asm_elementwise("mov.b32 $0, $1;", "=r,r", [tl.load(x_ptr)], tl.float32, True, 1)
    tl.store(x_ptr, x)


def test_a_compile_error_has_a_source_location(host):
    with pytest.raises(tilewright.CompileError, match=r"test_launch.py:\d+:\d+: error"):
        foreign[(1,)](torch.ones(1))


def test_autotune_heuristics_and_benchmarks(host):
    configs = [triton.Config({"BLOCK": size}) for size in (1, 1024)]
    tuned = triton.autotune(configs, key=["n"])(triton.heuristics({"stride": lambda _: 1})(scale))
    x, y = torch.randn(1 << 18), torch.empty(1 << 18)
    tuned[lambda meta: (triton.cdiv(len(x), meta["BLOCK"]),)](x, y, len(x), factor=3.0)
    torch.testing.assert_close(y, 3 * x)
    assert tuned.best_config in configs
    assert triton.testing.do_bench(lambda: scale[(1,)](x, y, 9, 1, 1.0, BLOCK=16), warmup=1, rep=2) > 0


def test_each_target_shows_its_own_stages():
    def stages(target):
        tilewright.use(target)
        return scale[(1,)](torch.ones(64), torch.ones(64), 64, 1, 2.0, BLOCK=64).asm

    assert "vfmul" in stages("riscv64-rvv")["asm"]
    assert "s_endpgm" in stages("gfx942")["asm"]
    assert "linalg.generic" in stages("host")["linalg"]


def test_what_cannot_be_launched_says_why(host):
    x = np.zeros(16, np.float32)
    with pytest.raises(ValueError, match="byte order"):
        scale[(1,)](x.astype(">f4"), x, 16, 2, 1.0, BLOCK=16)
    with pytest.raises(TypeError, match="scale takes 6 arguments"):
        scale[(1,)](x, x, 16, 1, 1.0, BLOCK=16)[(1, 1, 1)](x, x, 16, 1.0)
    with pytest.raises(ValueError, match="cannot be negative"):
        scale[(-1,)](x, x, 16, 2, 1.0, BLOCK=16)


@pytest.mark.parametrize("chip", ["sm_80", "sm_90"])
def test_nvidia_targets_show_their_ptx(chip):
    tilewright.use(chip)
    x = torch.zeros(16)
    assert f".target {chip}" in scale.warmup(x, x, 16, 2, 1.0, BLOCK=16, grid=(1,)).asm["ptx"]


PROGRAM = """
import numpy, sys, triton, triton.language as tl

@triton.jit
def fill(x_ptr):
    tl.store(x_ptr, 5)

assert "tilewright._native" not in sys.modules
x = numpy.zeros(1, numpy.int32)
fill[(1,)](x)
print(x)
"""


def test_the_environment_alone_selects_caches_and_dumps(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    clean = {name: value for name, value in os.environ.items() if not name.startswith("TILEWRIGHT")}
    clean |= {"TRITON_CACHE_DIR": str(tmp_path / "cache"), "TRITON_KERNEL_DUMP": "1"}

    def run(**variables):
        command = [sys.executable, tmp_path / "program.py"]
        return subprocess.run(command, env=clean | variables, capture_output=True, text=True)

    assert "0 active drivers" in run().stderr
    for folder in ("first", "second"):
        assert run(TILEWRIGHT_TARGET="riscv64-rvv", TRITON_DUMP_DIR=str(tmp_path / folder)).stdout == "[5]\n"
    assert list(tmp_path.glob("first/*/fill.asm"))
    assert not list(tmp_path.glob("second/*/fill.asm")), "the second run should have hit the cache"
