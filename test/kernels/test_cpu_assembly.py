"""Inline assembly on the CPU targets, on scalars and on vectors."""

import ml_dtypes
import numpy as np
import pytest
import triton
import triton.language as tl
from launcher import LaunchError

pytestmark = pytest.mark.targets("riscv64-rvv")
every_cpu = pytest.mark.targets("riscv64-rvv", "host")

# For each target: the text and the constraints of x - y, in 32 bits.
SUBTRACT = {"riscv64-rvv": ("subw $0, $1, $2", "=r,r,r"), "host": ("subl $2, $0", "=r,0,r")}


def random_integers(size, dtype, seed=0):
    return np.random.default_rng(seed).integers(-100, 100, size).astype(dtype)


@triton.jit
def binary(x_ptr, y_ptr, out_ptr, n, TEXT: tl.constexpr, RULES: tl.constexpr, PACK: tl.constexpr, N: tl.constexpr):
    i = tl.arange(0, N)
    arguments = [tl.load(x_ptr + i, i < n), tl.load(y_ptr + i, i < n)]
    tl.store(
        out_ptr + i, tl.inline_asm_elementwise(TEXT, RULES, arguments, out_ptr.dtype.element_ty, True, PACK), i < n
    )


def run_binary(run, text, constraints, dtype, out_type=None, *, pack=1, size=77, flags=()):
    x, y, out = random_integers(size, dtype), random_integers(size, dtype, 1), np.zeros(size, out_type or dtype)
    tile = 1 << (size - 1).bit_length()
    run(binary, [1], x, y, out, size, TEXT=text, RULES=constraints, PACK=pack, N=tile, flags=flags)
    return x, y, out


@every_cpu
def test_integer_registers(run, target):
    x, y, out = run_binary(run, *SUBTRACT[target], np.int32)
    np.testing.assert_array_equal(out, x - y)


@every_cpu
def test_float_registers(run, target):
    assembly = ("mulsd $2, $0", "=x,0,x") if target == "host" else ("fmul.d $0, $1, $2", "=f,f,f")
    x, y, out = run_binary(run, *assembly, np.float64)
    np.testing.assert_array_equal(out, x * y)


@pytest.mark.parametrize(("dtype", "pack", "size"), [(np.int8, 4, 77), (np.int8, 4, 2), (ml_dtypes.bfloat16, 2, 77)])
def test_narrow_elements_share_a_word(run, dtype, pack, size):
    _, y, out = run_binary(run, "mv $0, $2", "=r,r,r", dtype, pack=pack, size=size)
    np.testing.assert_array_equal(out, y)


def test_a_pack_holds_neighbours_from_the_lowest_bits_up(run):
    x, _, out = run_binary(run, "srliw $0, $1, 8", "=r,r,r", np.uint8, pack=4, size=64)
    np.testing.assert_array_equal(out, np.where(np.arange(64) % 4 < 3, np.roll(x, -1), 0))
    x, y, out = run_binary(run, "mv $0, $3\nmv $1, $4", "=&r,=&r,r,r,r,r", np.int32, pack=2, size=64)
    np.testing.assert_array_equal([out[::2], out[1::2]], [x[1::2], y[::2]])


@pytest.mark.parametrize(("vlen", "pack"), [(128, 1), (256, 4), (1024, 2)])
def test_vectors_take_the_width_of_the_narrowest_operand(run, vlen, pack):
    flags = [f"--vlen={vlen}"]
    x, y, out = run_binary(run, "vwmul.vv $0, $1, $2", "=vr,vr,vr", np.int8, np.int16, pack=pack, flags=flags)
    np.testing.assert_array_equal(out, x.astype(np.int16) * y)


def test_a_boolean_vector_is_a_mask(run):
    x, y, out = run_binary(run, "vmflt.vv $0, $1, $2", "=^vr,^vr,^vr", np.float32, np.bool_)
    np.testing.assert_array_equal(out, x < y)


@triton.jit
def scale_positives(x_ptr, out_ptr, factor):
    at = tl.arange(0, 4)[:, None] * 16 + tl.arange(0, 16)[None, :]
    x = tl.trans(tl.load(x_ptr + at))
    scaled, shifted = tl.inline_asm_elementwise(
        "vmul.vx $0, $3, $4, v0.t\nvsll.vi $1, $3, $5",
        "=vd,=vr,0,vr,r,i,vm",
        [7, x, factor, 2, x > 0],
        (tl.int32, tl.int32),
        True,
        1,
    )
    tl.store(out_ptr + at, tl.trans(scaled))
    tl.store(out_ptr + 64 + at, tl.trans(shifted))


def test_vectors_with_scalars_immediates_and_masks(run):
    x, out = random_integers(64, np.int32), np.zeros((2, 64), np.int32)
    run(scale_positives, [1], x, out, 3)
    np.testing.assert_array_equal(out, [np.where(x > 0, 3 * x, 7), 4 * x])


@triton.jit
def add_in_assembly(a, b):
    return tl.inline_asm_elementwise("addw $0, $1, $2", "=r,r,r", [a, b], tl.int32, True, 1)


@triton.jit
def sum_and_clear(x_ptr, out_ptr):
    pointers = x_ptr + tl.arange(0, 32)
    x = tl.load(pointers)
    tl.inline_asm_elementwise("sw zero, 0($1)", "=r,r,~{memory}", [pointers], tl.int32, False, 1)
    vector_bytes = tl.inline_asm_elementwise("csrr $0, vlenb", "=r", [], tl.int32, True, 1)
    tl.store(out_ptr, add_in_assembly(tl.reduce(x, 0, add_in_assembly), vector_bytes))


def test_scalars_reductions_and_side_effects(run):
    x, out = random_integers(32, np.int32), np.zeros(1, np.int32)
    want = x.sum() + 512 // 8
    run(sum_and_clear, [1], x, out, flags=["--vlen=512"])
    assert out[0] == want and not x.any()


def check_refusal(run, message, text, constraints, pack=1, out_type=None):
    with pytest.raises(LaunchError, match=rf"test_cpu_assembly.py:\d+:\d+: error: .*{message}.*\n.*inline_asm_element"):
        run_binary(run, text, constraints, np.int32, out_type, pack=pack)


@every_cpu
@pytest.mark.parametrize(
    ("message", "text", "constraints"),
    [
        ("cannot assemble 'frobnicate", "nop\nfrobnicate $0, $1", "=r,r,r"),
        ("has the constraint '=v', but this target takes only r, ", "v_mov_b32 $0, $1", "=v,r,r"),
        ("has the constraint '{v8}'", "", "=r,{v8},r"),
        ("has the constraint '\\^r'", "", "=r,r,^r"),
        ("does not suit the target", "", "=r,r,i"),
        ("does not suit the target", "add ${0:Y}", "=r,r,r"),
        ("uses \\$3, but has only 3 operands", "add $0, $3", "=r,r,r"),
        ("cannot read the constraints", "", "=r,r,5"),
        ("inputs before its outputs", "", "r,=r,r"),
    ],
)
def test_mistakes(run, message, text, constraints):
    check_refusal(run, message, text, constraints)


@pytest.mark.parametrize(
    ("message", "text", "constraints", "pack", "out_type"),
    [
        ("requires the following: 'Zvbb'", "vclz.v $0, $1", "=vr,vr,vr", 1, None),
        ("\\$2 needs a vector constraint too", "", "=vr,vr,r", 1, None),
        ("would need 16 registers for \\$0", "", "=vr,vr,vr", 8, np.int64),
        ("ties \\$1 to \\$0, which has another type", "", "=vr,0,vr", 1, np.int64),
        ("more registers than available", "", "=vr,vr,vr,~{v8},~{v16}", 8, None),
    ],
)
def test_mistakes_on_vectors(run, message, text, constraints, pack, out_type):
    check_refusal(run, message, text, constraints, pack, out_type)
