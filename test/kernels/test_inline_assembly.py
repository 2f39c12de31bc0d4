"""Inline assembly with several results works on its own GPU. Elsewhere, and if it is wrong, it gets a message."""

import numpy as np
import pytest
import triton
import triton.language as tl
from launcher import LaunchError

AMD = ("gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201")
GPUS = (*AMD, "sm_80", "sm_90")


@triton.jit
def two_results(x, first, second, TEXT: tl.constexpr, CONSTRAINTS: tl.constexpr, PACK: tl.constexpr, N: tl.constexpr):
    i = tl.arange(0, N)
    types = (first.dtype.element_ty, second.dtype.element_ty)
    a, b = tl.inline_asm_elementwise(TEXT, CONSTRAINTS, [tl.load(x + i)], types, is_pure=True, pack=PACK)
    tl.store(first + i, a)
    tl.store(second + i, b)


def write_invert_and_copy(target: str, words: int) -> tuple[str, str]:
    """The text and the constraints of assembly that gives `~x` and `x`, for packs of that many words."""
    is_ptx = target.startswith("sm_")
    invert, copy = (
        ("not.b32 ${}, ${};", "mov.b32 ${}, ${};") if is_ptx else ("v_not_b32 ${}, ${}", "v_mov_b32 ${}, ${}")
    )
    lines = [line.format(n + words * k, n + 2 * words) for k, line in enumerate((invert, copy)) for n in range(words)]
    output, source = ("=r", "r") if is_ptx else ("=&v", "v")
    return "\n".join(lines), ",".join([output] * 2 * words + [source] * words)


@pytest.mark.targets(*GPUS)
@pytest.mark.parametrize(
    ("dtype", "pack", "size"),
    [("int32", 1, 16), ("int32", 4, 2), ("int16", 2, 4096), ("int8", 4, 64), ("int8", 16, 1024)],
)
def test_two_results(run, target, dtype, pack, size):
    x = np.arange(size).astype(dtype)
    inverted, copied = np.zeros_like(x), np.zeros_like(x)
    text, constraints = write_invert_and_copy(target, pack * x.itemsize // 4)
    run(two_results, [1], x, inverted, copied, TEXT=text, CONSTRAINTS=constraints, PACK=pack, N=size)
    np.testing.assert_array_equal([inverted, copied], [~x, x])


def check_refusal(run, message: str, text: str, constraints: str, pack: int = 1) -> None:
    arrays = [np.zeros(64, np.int32) for _ in range(3)]
    with pytest.raises(LaunchError, match=rf"error: .*{message}.*\n.*tl\.inline_asm_elementwise"):
        run(two_results, [1], *arrays, TEXT=text, CONSTRAINTS=constraints, PACK=pack, N=64)


@pytest.mark.targets("interpreter")
def test_the_interpreter_runs_no_assembly(run):
    check_refusal(run, "runs only on the target it is written for", *write_invert_and_copy("gfx942", 1))


@pytest.mark.targets("gfx942")
@pytest.mark.parametrize(
    ("message", "text", "constraints", "pack"),
    [
        ("does not suit the target", "mov.b64 $0, $2;", "=l,=l,l", 1),
        ("uses \\$3, but has only 3 operands", "v_mov_b32 $0, $3", "=v,=v,v", 1),
        ("names no operand", "v_mov_b32 $0, $x", "=v,=v,v", 1),
        ("names no operand", "v_mov_b32 $0, ${2:", "=v,=v,v", 1),
        ("only registers and immediates", "", "=v,=v,m", 1),
        ("only registers and immediates", "", "=v,=v,*v", 1),
        ("only registers and immediates", "", "=v,=v,v,!i", 1),
        ("cannot read the constraints", "", "=v,,", 1),
        ("2 outputs and 1 inputs, but its types and 'pack' make 2147483648 and 1073741824", "", "=v,=v,v", 2**30),
        ("must pack a power of two", "", "=v,=v,v", 3),
    ],
)
def test_mistakes(run, message, text, constraints, pack):
    check_refusal(run, message, text, constraints, pack)
