"""Reductions and scans, which the CPU targets regroup, merge across loops, and turn into searches."""

import numpy as np
import pytest
import triton
import triton.language as tl

pytestmark = pytest.mark.targets("riscv64-rvv", "host")


def numbers(shape, dtype=np.float32):
    return np.random.default_rng(0).integers(-4, 5, shape).astype(dtype)


@triton.jit
def extremes(x_ptr, values_ptr, at_ptr, n, AXIS: tl.constexpr):
    rows, columns = tl.arange(0, 16)[:, None], tl.arange(0, 256)[None, :]
    x = tl.load(x_ptr + rows * 256 + columns, columns < n, 3)
    out = tl.arange(0, 16 if AXIS else 256)
    top, at = tl.max(x, AXIS, return_indices=True)
    tl.store(values_ptr + out, top)
    tl.store(at_ptr + out, at)
    tl.store(at_ptr + 256 + out, tl.argmin(x, AXIS))


@pytest.mark.parametrize(
    ("dtype", "axis", "n"), [(np.float32, 1, 200), (np.float16, 0, 256), (np.int8, 1, 2), (np.uint32, 1, 256)]
)
def test_the_first_extreme_wins(run, dtype, axis, n):
    x = np.random.default_rng(0).integers(-100, 100, (16, 256)).astype(dtype)
    values, at = np.zeros(256, dtype), np.zeros((2, 256), np.int32)
    run(extremes, [1], x, values, at, n, AXIS=axis)
    x[:, n:] = 3
    count = x.shape[1 - axis]
    np.testing.assert_array_equal(values[:count], x.max(axis))
    np.testing.assert_array_equal(at[:, :count], [x.argmax(axis), x.argmin(axis)])


def test_an_extreme_is_the_element_at_its_index(run):
    x = np.full((16, 256), -1, np.float32)
    x[0, 70], x[0, 90] = -0.0, 0.0
    x[1] = np.nan
    x[2, :100] = np.nan
    x[3] = -np.inf
    values, at = np.zeros(256, np.float32), np.zeros((2, 256), np.int32)
    run(extremes, [1], x, values, at, 256, AXIS=1)
    assert list(at[0, [0, 2, 3]]) == [70, 100, 0]
    np.testing.assert_array_equal(values[:16].view(np.uint32), x[np.arange(16), at[0, :16]].view(np.uint32))


@triton.jit
def compose(scale, shift, next_scale, next_shift):
    return scale * next_scale, shift * next_scale + next_shift


@triton.jit
def scan(x_ptr, y_ptr, loaded, stored, ROWS: tl.constexpr, N: tl.constexpr, REVERSE: tl.constexpr):
    rows, i = tl.arange(0, ROWS)[:, None], tl.arange(0, N)[None, :]
    x = tl.load(x_ptr + rows * N + i, i < loaded, 1)
    _, shift = tl.associative_scan((x * 2 + 1, x), 1, compose, REVERSE)
    tl.store(y_ptr + (ROWS + rows) * N + i, shift, i < stored)
    tl.store(y_ptr + rows * N + i, tl.cumsum(x, 1, REVERSE), i < stored)


@pytest.mark.parametrize(
    ("rows", "n", "loaded", "stored", "reverse"),
    [
        (1, 2048, 2048, 2048, False),
        (1, 2048, 1500, 1999, False),
        (1, 256, 256, 3, False),
        (1, 256, 9, 0, False),
        (8, 128, 128, 77, False),
        (2, 1024, 1024, 1024, True),
        (1, 256, 200, 100, True),
    ],
)
def test_a_scan_keeps_its_order(run, interpret, rows, n, loaded, stored, reverse):
    x = numbers((rows, n), np.int32)
    got, want = (np.zeros((2 * rows, n), np.int32) for _ in range(2))
    run(scan, [1], x, got, loaded, stored, ROWS=rows, N=n, REVERSE=reverse)
    interpret(scan, [1], x, want, loaded, stored, ROWS=rows, N=n, REVERSE=reverse)
    np.testing.assert_array_equal(got, want)


@triton.jit
def running_total(x_ptr, y_ptr, n):
    i = tl.arange(0, 1024)
    tl.store(y_ptr + i, tl.cumsum(tl.load(x_ptr + i, i < n)), i < n)


@pytest.mark.parametrize("shift", [0, 1, 500])
def test_a_scan_may_overwrite_its_input(run, shift):
    x = numbers(1503)
    want = x.copy()
    want[shift : shift + 1003] = x[:1003].cumsum()
    run(running_total, [1], x, x[shift:], 1003)
    np.testing.assert_array_equal(x, want)


@triton.jit
def long_rows(x_ptr, w_ptr, y_ptr, rows, n, step, stride):
    r = tl.arange(0, 8)
    products, tops = tl.zeros((8, 64), tl.float32), tl.full((8, 64), -9.0, tl.float32)
    count = 0.0
    pointers = x_ptr + r[:, None] * stride + tl.arange(0, 64)[None, :]
    for first in range(0, n, step):
        k = first + tl.arange(0, 64)
        inside = (r[:, None] < rows) & (k[None, :] < n)
        x, w = tl.load(pointers, inside, 2.0), tl.load(w_ptr + k, k < n, 3.0)
        products += x * w[None, :].to(tl.float32)
        tops = tl.where(k[None, :] < n, tl.maximum(tops, x), tops)
        count += tl.sum(w.to(tl.float32))
        pointers += step
    tl.store(y_ptr + r, tl.sum(products, 1) + count, r < rows)
    tl.store(y_ptr + 8 + r, tl.max(tops, 1))


@pytest.mark.parametrize(
    ("rows", "n", "step", "stride"),
    [(8, 512, 64, 600), (5, 333, 64, 600), (8, 0, 64, 600), (7, 500, 96, 600), (3, 300, 32, 600), (1, 200, 64, 2**30)],
)
def test_the_trips_of_a_loop_reduce_as_one_row(run, interpret, rows, n, step, stride):
    x, w = numbers((8, 600)), numbers(600, np.float16)
    got, want = (np.zeros(16, np.float32) for _ in range(2))
    run(long_rows, [1], x, w, got, rows, n, step, stride)
    interpret(long_rows, [1], x, w, want, rows, n, step, stride)
    np.testing.assert_array_equal(got, want)


@triton.jit
def column_sums(x_ptr, y_ptr, rows, columns):
    j = tl.arange(0, 64)
    sums = tl.zeros((8, 64), tl.int32)
    for first in range(0, rows, 8):
        i = first + tl.arange(0, 8)[:, None]
        sums += tl.load(x_ptr + i * columns + j, (i < rows) & (j < columns), 1)
    tl.store(y_ptr + j, tl.sum(sums, 0), j < columns)


def test_the_trips_of_a_loop_reduce_down_the_columns(run):
    x, y = numbers((37, 50), np.int32), np.zeros(50, np.int32)
    run(column_sums, [1], x, y, 37, 50)
    np.testing.assert_array_equal(y, x.sum(0) + 3)


@triton.jit
def sort_rows(x_ptr, y_ptr, top_ptr, ROWS: tl.constexpr, N: tl.constexpr):
    rows = tl.arange(0, ROWS)[:, None]
    x = tl.load(x_ptr + rows * N + tl.arange(0, N))
    tl.store(y_ptr + rows * N + tl.arange(0, N), tl.sort(x))
    tl.store(top_ptr + rows * 2 + tl.arange(0, 2), tl.topk(x, 2))


@pytest.mark.parametrize(
    ("dtype", "rows", "n"), [(np.float16, 1, 512), (np.float64, 4, 16), (np.uint8, 8, 4), (bool, 1, 8)]
)
def test_rows_are_sorted_by_shuffles(run, dtype, rows, n):
    x = (numbers((rows, n), np.int32) * np.arange(n)).astype(dtype)
    if x.dtype.kind == "f":
        x[0, :4] = np.inf, -np.inf, np.nan, -np.nan
    y, top = np.zeros_like(x), np.zeros((rows, 2), dtype)
    run(sort_rows, [1], x, y, top, ROWS=rows, N=n)
    np.testing.assert_array_equal(y, np.sort(x))
    np.testing.assert_array_equal(top, np.sort(x)[:, :-3:-1])


@triton.jit
def blocked_sum(x_ptr, y_ptr, n):
    total = 0.0
    for first in range(0, n, 1024):
        i = first + tl.arange(0, 1024)
        total += tl.sum(tl.load(x_ptr + i, i < n, 0.0))
    tl.store(y_ptr, total)


def test_a_merged_sum_stays_accurate(run):
    x, y = np.full(2**21 + 5, 0.1, np.float32), np.zeros(1, np.float32)
    run(blocked_sum, [1], x, y, len(x))
    np.testing.assert_allclose(y, x.sum(dtype=np.float64), rtol=2e-5)


@triton.jit
def pick_slices(x_ptr, y_ptr, row, column):
    rows, columns = tl.arange(0, 16)[:, None], tl.arange(0, 32)[None, :]
    x = tl.load(x_ptr + rows * 32 + columns)
    picked = tl.sum(tl.where(rows == row, x, 0.0), 0)
    tl.store(y_ptr + tl.arange(0, 32), picked)
    tl.store(y_ptr + 32 + tl.arange(0, 16), tl.sum(tl.where(columns == column, x, 0.0), 1))
    tl.store(y_ptr + 48, tl.sum(tl.where(tl.arange(0, 32) == 31, picked, 0.0)))


@pytest.mark.parametrize(("row", "column"), [(15, 3), (-1, 32)])
def test_a_masked_sum_picks_a_slice(run, interpret, row, column):
    x = -numbers((16, 32))
    got, want = (np.ones(49, np.float32) for _ in range(2))
    run(pick_slices, [1], x, got, row, column)
    interpret(pick_slices, [1], x, want, row, column)
    np.testing.assert_array_equal(got.view(np.uint32), want.view(np.uint32))


@triton.jit
def scan_columns(x_ptr, y_ptr, first, loaded, stored, REVERSE: tl.constexpr):
    rows = tl.arange(0, 16)[:, None]
    at = rows * 32 + tl.arange(0, 32)
    x = tl.load(x_ptr + at, (rows >= first) & (rows < loaded), 1)
    tl.store(y_ptr + at, tl.cumsum(x, 0, REVERSE), rows < stored)


@pytest.mark.parametrize("box", [(0, 16, 16), (2, 16, 13), (0, 7, 10), (0, 16, 0), (0, 16, 1)])
@pytest.mark.parametrize("reverse", [False, True])
def test_a_scan_down_the_columns(run, interpret, box, reverse):
    x = numbers((16, 32), np.int32)
    got, want = (np.zeros_like(x) for _ in range(2))
    run(scan_columns, [1], x, got, *box, REVERSE=reverse)
    interpret(scan_columns, [1], x, want, *box, REVERSE=reverse)
    np.testing.assert_array_equal(got, want)
