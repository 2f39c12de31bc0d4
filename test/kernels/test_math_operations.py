"""Every operation of MLIR's `math` dialect, on every target. Most can only be written in IR."""

import math
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from launcher import IRKernel, LaunchError

LANES = 16

# Each is a function of the tiles %x, %y and %z, in NumPy.
UNARY = {
    "absf": np.abs,
    "acos": np.arccos,
    "acosh": np.arccosh,
    "asin": np.arcsin,
    "asinh": np.arcsinh,
    "atan": np.arctan,
    "atanh": np.arctanh,
    "cbrt": np.cbrt,
    "ceil": np.ceil,
    "cos": np.cos,
    "cosh": np.cosh,
    "erf": np.vectorize(math.erf),
    "erfc": np.vectorize(math.erfc),
    "exp": np.exp,
    "exp2": np.exp2,
    "expm1": np.expm1,
    "floor": np.floor,
    "log": np.log,
    "log10": np.log10,
    "log1p": np.log1p,
    "log2": np.log2,
    "round": lambda x: np.trunc(x + np.copysign(0.5, x)),
    "roundeven": np.rint,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sin": np.sin,
    "sinh": np.sinh,
    "sqrt": np.sqrt,
    "tan": np.tan,
    "tanh": np.tanh,
    "trunc": np.trunc,
}
BINARY = {"atan2": np.arctan2, "copysign": np.copysign, "powf": np.power}
FLOAT_CASES = {
    **{f"%r = math.{name} %x : TILE": lambda x, y, z, f=f: f(x) for name, f in UNARY.items()},
    **{f"%r = math.{name} %x, %y : TILE": lambda x, y, z, f=f: f(x, y) for name, f in BINARY.items()},
    "%r = math.fma %x, %y, %z : TILE": lambda x, y, z: x * y + z,
    "%r = math.clampf %x to [%y, %z] : TILE": np.clip,
    "%r, %other = math.sincos %x : TILE": lambda x, y, z: np.sin(x),
    "%other, %r = math.sincos %x : TILE": lambda x, y, z: np.cos(x),
    "%r = math.fpowi %y, %lanes : TILE, tensor<16xi32>": lambda x, y, z: y ** np.arange(LANES),
}
TESTS = {
    "isnan": np.isnan,
    "isinf": np.isinf,
    "isfinite": np.isfinite,
    "isnormal": lambda x: np.isfinite(x) & (np.abs(x) >= np.finfo(x.dtype).smallest_normal),
}
INTEGER_CASES = {
    "%r = math.absi %x : TILE": lambda x, y: abs(x),
    "%r = math.ctlz %x : TILE": lambda x, y: 32 - (x % 2**32).bit_length(),
    "%r = math.cttz %x : TILE": lambda x, y: (x & -x).bit_length() - 1 if x else 32,
    "%r = math.ctpop %x : TILE": lambda x, y: (x % 2**32).bit_count(),
    "%r = math.ipowi %x, %y : TILE": lambda x, y: pow(x, y, 2**32) if y >= 0 else int(x**y),
}
ELEMENTS = {np.float16: "f16", np.float32: "f32", np.float64: "f64", np.int32: "i32"}


def evaluate(run, cases, *operands):
    """Runs one kernel, which computes the %r of each case from up to three tiles. Gives a row for each case."""
    data = np.zeros((len(operands) + len(cases), LANES), operands[0].dtype)
    data[: len(operands)] = operands
    lines = []
    for row, case in enumerate([*"xyz"[: len(operands)], *cases]):
        lines += [
            f"%offset{row} = arith.constant dense<{row * LANES}> : tensor<16xi32>",
            f"%at{row} = tt.addptr %first, %offset{row} : POINTERS, tensor<16xi32>",
        ]
        if row < len(operands):
            lines.append(f"%{case} = tt.load %at{row} : POINTERS")
        else:
            lines += [re.sub(r"%(r|other)\b", rf"%\g<1>{row}", case), f"tt.store %at{row}, %r{row} : POINTERS"]
    body = "\n".join(lines)
    text = f"""
        tt.func public @kernel(%p: !tt.ptr<ELEMENT>) {{
          %lanes = tt.make_range {{start = 0 : i32, end = 16 : i32}} : tensor<16xi32>
          %base = tt.splat %p : !tt.ptr<ELEMENT> -> POINTERS
          %first = tt.addptr %base, %lanes : POINTERS, tensor<16xi32>
          {body}
          tt.return
        }}"""
    text = text.replace("TILE", "tensor<16xELEMENT>").replace("POINTERS", "tensor<16x!tt.ptr<ELEMENT>>")
    run(IRKernel("kernel", text.replace("ELEMENT", ELEMENTS[data.dtype.type])), (1,), data)
    return data[len(operands) :]


def test_the_cases_cover_the_dialect():
    headers = subprocess.run(["llvm-config-22", "--includedir"], capture_output=True, text=True, check=True).stdout
    declarations = Path(headers.strip(), "mlir/Dialect/Math/IR/MathOps.h.inc").read_text()
    covered = re.findall(r"math\.(\w+)", " ".join([*FLOAT_CASES, *INTEGER_CASES]))
    assert {*covered, *TESTS} == set(re.findall(r'"math\.(\w+)"', declarations))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_float_functions(run, dtype):
    x = np.array([-7.25, -2.5, -1, -0.75, -0.5, -0.125, 0, 0.125, 0.3, 0.5, 0.9, 1, 1.5, 2.5, 3.1, 9], dtype)
    y = np.linspace(-1.5, 1.25, LANES).astype(dtype)
    z = y + dtype(1.5)
    tolerance = 8 * np.finfo(dtype).eps
    for (case, reference), got in zip(FLOAT_CASES.items(), evaluate(run, FLOAT_CASES, x, y, z), strict=True):
        with np.errstate(all="ignore"):
            want = reference(*(operand.astype(np.float64) for operand in (x, y, z))).astype(dtype)
        np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance, err_msg=case)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_float_classes(run, dtype):
    limits = np.finfo(dtype)
    sizes = np.array([0, limits.smallest_subnormal, limits.smallest_normal, 1, 2, limits.max, np.inf, np.nan], dtype)
    x = np.concatenate([sizes, -sizes])
    cases = [f"%other = math.{name} %x : TILE\n%r = arith.uitofp %other : tensor<16xi1> to TILE" for name in TESTS]
    np.testing.assert_array_equal(evaluate(run, cases, x), [reference(x) for reference in TESTS.values()])


def test_integer_functions(run):
    x = [0, 0, 1, -1, -1, -1, 2, 2, 2, -2, 3, -3, 7, 96, 2**31 - 1, -(2**31) + 1]
    y = [0, 5, -3, -3, -4, 7, -1, 10, 31, 5, 40, 2**31 - 1, 1, 2, 3, -2]
    got = evaluate(run, INTEGER_CASES, np.array(x, np.int32), np.array(y, np.int32))
    want = [list(map(reference, x, y)) for reference in INTEGER_CASES.values()]
    np.testing.assert_array_equal(got, np.array(want).astype(np.int32))


def test_a_wide_exponent_is_refused(run):
    case = """
        %other = arith.extsi %lanes : tensor<16xi32> to tensor<16xi64>
        %r = math.fpowi %x, %other : TILE, tensor<16xi64>"""
    with pytest.raises(LaunchError, match=r"the exponent of math\.fpowi must be an i32"):
        evaluate(run, [case], np.ones(LANES, np.float32))
