"""What the interpreter promises beyond other targets: exact results, and errors that say where."""

import numpy as np
import pytest
import triton
import triton.language as tl
from launcher import LaunchError


@triton.jit
def shifted_copy(src_ptr, dst_ptr, shift):
    at = tl.program_id(0) * 8 + tl.arange(0, 8)
    tl.store(dst_ptr + at, tl.load(src_ptr + at + shift))


@pytest.mark.parametrize(("shift", "program", "index"), [(3, 1, 16), (-2, 0, -2), (1 << 30, 0, 1 << 30)])
def test_stray_access_names_line_argument_program_and_index(interpret, shift, program, index):
    with pytest.raises(LaunchError) as caught:
        interpret(shifted_copy, (2,), np.zeros(16, np.float32), np.zeros(16, np.float32), shift)
    message = str(caught.value)
    assert f"in program ({program}, 0, 0): out-of-bounds load at index {index} of 'src_ptr'" in message
    assert "test_interpreter.py:13:" in message
    assert "tl.load(src_ptr + at + shift)" in message


@triton.jit
def take_tickets(counter_ptr, ticket_ptr):
    lanes = tl.arange(0, 8)
    tickets = tl.atomic_add(counter_ptr + lanes % 2, 1)
    tl.store(ticket_ptr + tl.program_id(0) * 8 + lanes, tickets)


def test_colliding_atomics_apply_in_order(interpret):
    counters, tickets = np.zeros(2, np.int32), np.zeros(16, np.int32)
    interpret(take_tickets, (2,), counters, tickets)
    assert counters.tolist() == [8, 8]
    np.testing.assert_array_equal(tickets, np.arange(16) // 2)


@triton.jit
def convert(src_ptr, dst_ptr):
    lanes = tl.arange(0, 4)
    tl.store(dst_ptr + lanes, tl.load(src_ptr + lanes).to(dst_ptr.dtype.element_ty))


def test_wide_integer_rounds_once(interpret):
    # As a double this is a tie between two floats, which would then round down.
    just_above_tie = (1 << 60) + (1 << 36) + 1
    result = np.zeros(4, np.float32)
    interpret(convert, (1,), np.array([just_above_tie, -just_above_tie, 0, 3], np.int64), result)
    assert result.tolist() == [2.0**60 + 2.0**37, -(2.0**60) - 2.0**37, 0, 3]


def test_float_to_integer_saturates(interpret):
    result = np.zeros(4, np.int32)
    interpret(convert, (1,), np.array([np.nan, 1e20, -np.inf, -2.9], np.float32), result)
    assert result.tolist() == [0, 2**31 - 1, -(2**31), -2]


@triton.jit
def divide(x_ptr, y_ptr):
    lanes = tl.arange(0, 2)
    tl.store(x_ptr + lanes, tl.load(x_ptr + lanes) // tl.load(y_ptr + lanes))


def test_division_never_traps(interpret):
    x = np.array([-(2**63), 5], np.int64)
    interpret(divide, (1,), x, np.array([-1, 0], np.int64))
    assert x.tolist() == [-(2**63), 0]


@triton.jit
def assume_positive(out_ptr, n):
    tl.assume(n > 0)
    tl.store(out_ptr, n)


def test_false_assumption_is_reported(interpret):
    with pytest.raises(LaunchError, match=r"this assumption is false in program \(0, 0, 0\)"):
        interpret(assume_positive, (1,), np.zeros(1, np.int32), -1)


@triton.jit
def show(x_ptr, n):
    tl.device_print("100% x", tl.load(x_ptr + tl.arange(0, 2)))
    tl.device_print("n", n, hex=True)
    tl.device_print("done")


def test_prints_read_the_same_on_every_target(run):
    lines = run(show, (1,), np.array([1.5, -2], np.float16), -2).splitlines()
    assert sorted(lines[:-1]) == [
        "pid (0, 0, 0) done",
        "pid (0, 0, 0) idx () n: 0xfffffffe",
        "pid (0, 0, 0) idx (0) 100% x: 1.500000",
        "pid (0, 0, 0) idx (1) 100% x: -2.000000",
    ]


@triton.jit
def gather_shifted(x_ptr, shift):
    lanes = tl.arange(0, 4)
    tl.store(x_ptr + lanes, tl.gather(tl.load(x_ptr + lanes), lanes + shift, 0))


def test_a_gather_outside_its_source_is_an_error(interpret):
    with pytest.raises(LaunchError, match="gather index -1 is outside a dimension of size 4"):
        interpret(gather_shifted, (1,), np.zeros(4, np.float32), -1)


@triton.jit
def load_matrix(base, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    block = tl.make_block_ptr(base, (ROWS, COLUMNS), (COLUMNS, 1), (0, 0), (ROWS, COLUMNS), (1, 0))
    tl.static_assert(block.dtype.element_ty == tl.block_type(base.dtype.element_ty, (ROWS, COLUMNS)))
    return tl.load(block)


@triton.jit
def multiply_by_nibbles(a_ptr, b_ptr, scales_ptr, c_ptr):
    a, b, scales = load_matrix(a_ptr, 16, 32), load_matrix(b_ptr, 32, 8), load_matrix(scales_ptr, 16, 1)
    c = tl.dot_scaled(a, None, "fp16", b, scales, "e2m1", rhs_k_pack=False)
    tl.store(c_ptr + tl.arange(0, 256), tl.ravel(c))


def test_a_scaled_operand_may_be_packed_along_its_columns(interpret):
    rng = np.random.default_rng(0)
    a = rng.integers(-3, 4, (16, 32)).astype(np.float16)
    codes = rng.integers(0, 8, (32, 16), np.uint8)
    exponents = rng.integers(0, 3, 16, np.uint8)
    c = np.zeros((16, 16), np.float32)
    interpret(multiply_by_nibbles, (1,), a, codes[:, 0::2] | codes[:, 1::2] << 4, 127 + exponents, c)
    b = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])[codes] * 2.0**exponents
    np.testing.assert_array_equal(c, a @ b)
