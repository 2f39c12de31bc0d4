"""The plug-in follows each target's options and properties, and gives the binary that the command line gives."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tilewright
import triton
import triton.language as tl

COMPILED_TARGETS = ["gfx942", "gfx1100", "sm_90", "riscv64-rvv", "host"]


@triton.jit
def normalize(x):
    return x / tl.sum(tl.abs(x), axis=1)[:, None]


@triton.jit
def normalized_product(a_ptr, b_ptr, other_ptr, out_ptr, depth, BLOCK: tl.constexpr):
    """Has each construct that Triton's frontend, left to itself, orders or locates differently."""
    if tl.program_id(0) == 1:
        b_ptr = other_ptr
    at = tl.arange(0, BLOCK)
    offsets = at[:, None] * depth + at[None, :]
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for step in range(tl.cdiv(depth, BLOCK)):
        a = tl.load(a_ptr + offsets, mask=at[None, :] < depth - step * BLOCK, other=0)
        total += tl.dot(a, tl.load(b_ptr + offsets).T)
        offsets += BLOCK
    tl.store(out_ptr + at[:, None] * BLOCK + at[None, :], normalize(total))


@triton.jit
def draw(out_ptr, seed):
    tl.store(out_ptr + tl.arange(0, 64), tl.rand(seed, tl.arange(0, 64)))


def compile_with_tool(source, target, *flags):
    return subprocess.check_output(["tilewright", "compile", source, f"--target={target}", "-o", "-", *flags])


def compile_product_both_ways(target, machine, options):
    tilewright.use(target, **machine)
    x, out = np.zeros((32, 40), np.float16), np.zeros((32, 32), np.float32)
    kernel = normalized_product.warmup(x, x, x, out, 40, BLOCK=32, grid=(1,), **options)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in (machine | options).items()]
    flags += ["--kernel=normalized_product", "--signature=" + "*fp16:16:r32," * 3 + "*fp32:16:r32,i32", "-DBLOCK=32"]
    return kernel.kernel, compile_with_tool(__file__, target, *flags)


@pytest.mark.parametrize("name", COMPILED_TARGETS)
def test_the_command_line_gives_the_same_binary(name):
    from_python, from_tool = compile_product_both_ways(name, {}, {})
    assert from_python == from_tool


@pytest.mark.parametrize(
    ("name", "machine", "options"),
    [
        ("gfx942", {}, {"num_warps": 2, "waves_per_eu": 2, "matrix_instr_nonkdim": 32}),
        ("riscv64-rvv", {"cpu": "spacemit-x60"}, {}),
    ],
)
def test_options_mean_what_the_flags_mean(name, machine, options):
    from_python, from_tool = compile_product_both_ways(name, machine, options)
    assert from_python == from_tool != compile_product_both_ways(name, {}, {})[0]


@triton.jit
def square_repeatedly(x_ptr, count):
    at = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    x = tl.load(x_ptr + at)
    for _ in range(count):
        x = tl.dot(x, x)
    tl.store(x_ptr + at, x)


def test_code_for_a_carried_value_belongs_to_the_loops_line():
    tilewright.use("gfx942")
    kernel = square_repeatedly.warmup(np.zeros((32, 32), np.float32), 3, grid=(1,))
    flags = ["--kernel=square_repeatedly", "--signature=*fp32:16:r32,i32"]
    assert kernel.kernel == compile_with_tool(__file__, "gfx942", *flags)


@triton.jit
def count_zero_bits(out_ptr, number):
    steps = 0
    while number > 1:
        if number % 2 == 0:
            steps += 1
        number = number // 2
    tl.store(out_ptr, steps)


def test_the_end_of_a_branch_or_loop_belongs_to_its_statement():
    tilewright.use("riscv64-rvv")
    kernel = count_zero_bits.warmup(np.zeros(1, np.int32), 7, grid=(1,))
    flags = ["--kernel=count_zero_bits", "--signature=*i32:16,i32"]
    assert kernel.kernel == compile_with_tool(__file__, "riscv64-rvv", *flags)


@pytest.mark.parametrize("name", ["gfx942", "host"])
def test_a_saved_launch_gives_the_same_binary_and_keeps_every_targets_options(name, tmp_path):
    tilewright.use(name)
    with tilewright.save_launches(tmp_path):
        kernel = draw[(1,)](np.zeros(64, np.float32), 7, num_warps=1, waves_per_eu=2)
    saved = tmp_path / "draw-0/launch.json"
    assert compile_with_tool(saved, name) == kernel.kernel
    assert json.loads(saved.read_text())["options"]["waves_per_eu"] == 2


@triton.jit
def store_in_order(counter_ptr, out_ptr):
    tl.store(out_ptr + tl.atomic_add(counter_ptr, 1), value=10 + tl.atomic_add(counter_ptr, 1))


def test_keywords_are_evaluated_last(host):
    out = np.zeros(2, np.int32)
    store_in_order[(1,)](np.zeros(1, np.int32), out)
    assert out.tolist() == [11, 0]


def test_a_compiled_kernel_ignores_the_options_of_a_later_target():
    counter, out = np.zeros(1, np.int32), np.zeros(2, np.int32)
    tilewright.use("interpreter")
    kernel = store_in_order.warmup(counter, out, grid=(1,))
    tilewright.use("host", threads=1)
    kernel[(1, 1, 1)](counter, out)
    assert (out.tolist(), tilewright.last_device()) == ([11, 0], "the interpreter")


def test_use_checks_its_options():
    with pytest.warns(UserWarning, match="'cpu' has no effect: it is not an option of gfx942"):
        tilewright.use("gfx942", cpu="nonsense")
    with pytest.raises(TypeError, match="did you mean 'threads'"):
        tilewright.use("host", thread=2)
    with pytest.raises(ValueError, match="threads cannot be negative"):
        tilewright.use("host", threads=-1)


CHILD = """
import sys, numpy, tilewright
sys.path.insert(0, sys.argv[1])
from test_options import draw
draw[(1,)](numpy.zeros(64, numpy.float32), 7)
print(tilewright.last_device())
"""


def test_a_child_process_follows_the_last_choice():
    for options, length in (({"vlen": 512}, 512), ({}, 256)):
        tilewright.use("riscv64-rvv", **options)
        printed = subprocess.check_output([sys.executable, "-c", CHILD, Path(__file__).parent], text=True)
        assert f"VLEN {length}" in printed


def test_device_properties_are_the_targets():
    tilewright.use("gfx942")
    properties = triton.runtime.driver.active.utils.get_device_properties
    assert properties(0).items() >= {"max_shared_mem": 65536, "multiprocessor_count": 304, "warpSize": 64}.items()
    tilewright.use("host")
    assert properties(0)["multiprocessor_count"] == len(os.sched_getaffinity(0))
