"""The CPU targets cut, trim, merge and reorder loops. None of that may show in the results."""

import numpy as np
import pytest
import triton
import triton.language as tl

pytestmark = pytest.mark.targets("riscv64-rvv", "host")


def numbers(count):
    return np.random.default_rng(0).integers(-4, 5, count).astype(np.float32)


@triton.jit
def wrapped(x_ptr, y_ptr, start, period):
    i = tl.arange(0, 128)
    at = start + i
    tl.store(y_ptr + i, tl.load(x_ptr + 200 + at % period) + tl.load(x_ptr + 200 + at // period + at % 64 // 8))


@pytest.mark.parametrize(("start", "period"), [(5, 37), (-50, 20), (3, -9), (0, 1)])
def test_a_row_is_cut_where_a_modulo_wraps(run, start, period):
    x, y = numbers(400), np.zeros(128, np.float32)
    run(wrapped, [1], x, y, start, period)
    at = start + np.arange(128)
    quotient, eighth = np.trunc(at / period).astype(int), np.trunc(np.fmod(at, 64) / 8).astype(int)
    np.testing.assert_array_equal(y, x[200 + np.fmod(at, period)] + x[200 + quotient + eighth])


@triton.jit
def window(x_ptr, y_ptr, top, bottom, left, right):
    rows, cols = tl.arange(0, 16), tl.arange(0, 128)
    inside = (rows[:, None] >= top) & (rows[:, None] < bottom) & (cols[None, :] >= left) & (cols[None, :] < right)
    at = rows[:, None] * 128 + cols[None, :]
    x = tl.load(x_ptr + at, inside, 2.0)
    weights = tl.load(x_ptr + cols, cols <= left + 70, 3.0)
    tl.store(y_ptr + rows, tl.sum(x * weights[None, :], 1))
    tl.store(y_ptr + 16 + cols, tl.sum(x, 0))
    tl.store(y_ptr + 144 + cols, tl.max(tl.dot(tl.full((16, 16), 1.0, tl.float32), x), 0))
    tl.store(x_ptr + at, x + 1, inside)


@pytest.mark.parametrize("box", [(0, 16, 0, 128), (3, 14, 5, 100), (-2, 7, -9, 300), (9, 4, 0, 50), (0, 16, 90, 20)])
def test_bounds_on_every_side(run, box):
    top, bottom, left, right = box
    x, y = numbers((16, 128)), np.zeros(272, np.float32)
    rows, cols = np.indices(x.shape)
    inside = (rows >= top) & (rows < bottom) & (cols >= left) & (cols < right)
    tile, weights = np.where(inside, x, 2), np.where(cols[0] <= left + 70, x[0], 3)
    updated = x + inside
    run(window, [1], x, y, *box)
    np.testing.assert_array_equal(y, np.concatenate([tile @ weights, tile.sum(0), tile.sum(0)]))
    np.testing.assert_array_equal(x, updated)


@triton.jit
def padded_product(a_ptr, b_ptr, c_ptr, m, n, k):
    i, j = tl.arange(0, 16)[:, None], tl.arange(0, 16)[None, :]
    a = tl.load(a_ptr + i * 16 + j, (i < m) & (j < k), 0.0)
    b = tl.load(b_ptr + i * 16 + j, j < n, 0.0)
    tl.store(c_ptr + i * 16 + j, tl.dot(a, b), (i < m) & (j < n))


def test_a_padding_zero_still_meets_an_infinity(run):
    a, b, c = numbers((16, 16)), numbers((16, 16)), np.zeros((16, 16), np.float32)
    b[15, 0] = np.inf
    run(padded_product, [1], a, b, c, 11, 13, 9)
    want = np.zeros_like(c)
    want[:11, :13] = a[:11, :9] @ b[:9, :13]
    want[:11, 0] = np.nan
    np.testing.assert_array_equal(c, want)


@triton.jit
def gather_pair(x_ptr, y_ptr, shift):
    i = tl.arange(0, 2)
    tl.store(y_ptr + i, tl.load(x_ptr + (i ^ shift)))


def test_a_gather_in_the_smallest_register_group(run):
    x, y = np.arange(8, dtype=np.float32), np.zeros(2, np.float32)
    run(gather_pair, [1], x, y, 5)
    np.testing.assert_array_equal(y, [5, 4])


@triton.jit
def one_padded_column(x_ptr, y_ptr):
    rows, cols = tl.arange(0, 16), tl.arange(0, 64)
    x = tl.load(x_ptr + rows[:, None] * 64 + cols[None, :], cols[None, :] < 63, 2.0)
    tl.store(y_ptr + rows, tl.sum(x * tl.load(x_ptr + cols)[None, :], 1))


def test_a_part_of_a_row_with_a_single_element(run):
    x, y = numbers((16, 64)), np.zeros(16, np.float32)
    x[0, 63] = 3
    run(one_padded_column, [1], x, y)
    np.testing.assert_array_equal(y, x[:, :63] @ x[0, :63] + 6)


@triton.jit
def increment(x_ptr, stride):
    at = x_ptr + tl.arange(0, 4)[:, None] * stride + tl.arange(0, 16)[None, :]
    tl.store(at, tl.load(at) + 1)


@pytest.mark.parametrize("stride", [0, 5, 16])
def test_an_update_in_place_through_overlapping_rows(run, stride):
    x = np.zeros(64, np.float32)
    run(increment, [1], x, stride)
    np.testing.assert_array_equal(x, np.arange(64) < 3 * stride + 16)


@triton.jit
def near_overflow(x_ptr, y_ptr, start):
    i = tl.arange(0, 16)
    at = start + i
    tl.store(y_ptr + i, tl.where(at < 0, 100.0, 0.0) + tl.load(x_ptr + 48 + at % 48))
    tl.store(y_ptr + 16 + i, 1.0, start.to(tl.int64) + i <= -3)
    tl.store(y_ptr + 32 + i, 1.0, tl.minimum(start, 0) + i <= 0)


@pytest.mark.parametrize("start", [2**31 - 8, -(2**31), -9])
def test_indices_at_the_ends_of_their_range(run, start):
    x, y = np.arange(96, dtype=np.float32), np.zeros(48, np.float32)
    run(near_overflow, [1], x, y, start)
    i = np.arange(16)
    at = (start + i).astype(np.int32)
    want = [100 * (at < 0) + x[48 + np.fmod(at, 48)], start + i <= -3, min(start, 0) + i <= 0]
    np.testing.assert_array_equal(y, np.concatenate(want))


@triton.jit
def pass_tiles_on(x_ptr, y_ptr, steps):
    i = tl.arange(0, 64)
    oldest, older, left, right = tl.load(x_ptr + i), tl.zeros((64,), tl.float32), i * 1.0, i * -1.0
    for step in range(steps):
        x = tl.load(x_ptr + step * 64 + i)
        larger = x > older
        total = tl.where(larger, oldest + left, right - x)
        oldest, older, left, right = older, tl.where(larger, x, total), right, left
    tl.store(y_ptr + i, oldest + 10 * older + 100 * left + 1000 * right)


def test_carried_tiles_shift_and_swap(run, interpret):
    x, got, want = numbers(5 * 64), np.zeros(64, np.float32), np.zeros(64, np.float32)
    run(pass_tiles_on, [1], x, got, 5)
    interpret(pass_tiles_on, [1], x, want, 5)
    np.testing.assert_array_equal(got, want)


@triton.jit
def recur(x_ptr, y_ptr, gates_ptr, last_ptr, steps, stride, first, columns, ROWS: tl.constexpr):
    rows, i = tl.arange(0, ROWS)[:, None], tl.arange(0, 64)[None, :]
    inside = (i >= first) & (i < columns)
    state, before = tl.full((ROWS, 64), 1, tl.float32), tl.zeros((ROWS, 64), tl.float16)
    sources = x_ptr + rows * 64 + i
    for step in range(steps):
        x = tl.load(sources, inside, 2.0)
        state = tl.where(i > step, state * tl.load(gates_ptr + step) + before, x - rows)
        tl.store(y_ptr + 1024 + step * stride + rows * 64 + i, state, inside)
        before = x.to(tl.float16)
        sources += 128
    tl.store(last_ptr + rows * 64 + i, state + before)


@pytest.mark.parametrize(
    ("rows", "steps", "stride", "first", "columns", "shift"),
    [
        (1, 14, 64, 0, 64, 2048),
        (2, 7, -128, 3, 50, 2048),
        (1, 0, 64, 0, 64, 2048),
        (1, 7, 64, 1, 2, 2048),
        (1, 7, 20, 0, 64, 2048),  # The stores of different trips overlap.
        (1, 7, 128, 0, 64, -891),  # Each trip loads what the one before it stored, in other columns.
    ],
)
def test_a_recurrence_runs_down_its_columns(run, interpret, rows, steps, stride, first, columns, shift):
    results = []
    for launcher in (run, interpret):
        memory, last = numbers(6000), np.zeros((rows, 64), np.float32)
        gates = np.array([1, -1, 2, 1, 0, -1, 1] * 2, np.float32)
        x, y = (memory, memory[shift:]) if shift > 0 else (memory[-shift:], memory)
        launcher(recur_in, [1], memory, x, y, gates, last, steps, stride, first, columns, ROWS=rows)
        results.append(np.append(memory, last))
    np.testing.assert_array_equal(*results)
    loops = run.compile_again("--print-ir-after=convert-linalg-to-loops").stderr
    assert ("cpu.carried" in loops) == (run.target == "riscv64-rvv")


@triton.jit
def recur_in(memory_ptr, x_ptr, y_ptr, gates_ptr, last_ptr, steps, stride, first, columns, ROWS: tl.constexpr):
    """The first argument owns the memory, of which the next two are parts."""
    recur(x_ptr, y_ptr, gates_ptr, last_ptr, steps, stride, first, columns, ROWS)
