"""Dots on CPUs: each way to compute a product, and loops that merge into one product or must not."""

import re

import ml_dtypes
import numpy as np
import pytest
import triton
import triton.language as tl

pytestmark = pytest.mark.targets("host", "riscv64-rvv")

BF16, FP8 = ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn


def integers(shape, dtype=np.float32, seed=0):
    """Small enough that every type holds them, and that every sum is exact in any order."""
    return np.random.default_rng([seed, *shape]).integers(-8, 9, shape).astype(dtype)


def exact(a, b):
    return a.astype(np.float64) @ b.astype(np.float64)


@triton.jit
def linear(x_ptr, w_ptr, y_ptr, sizes_ptr, stride, M: tl.constexpr, N: tl.constexpr, TRANSPOSED: tl.constexpr):
    """Each program multiplies another corner of the same matrices, and adds that to its own result."""
    pid = tl.program_id(0)
    m, n, k = tl.load(sizes_ptr + 3 * pid), tl.load(sizes_ptr + 3 * pid + 1), tl.load(sizes_ptr + 3 * pid + 2)
    rows, columns = tl.arange(0, M)[:, None], tl.arange(0, N)
    y_tile, is_valid = y_ptr + (pid * M + rows) * N + columns[None, :], (rows < m) & (columns[None, :] < n)
    acc = tl.load(y_tile, is_valid)
    for start in range(0, k, 32):
        depth = start + tl.arange(0, 32)
        x = tl.load(x_ptr + rows * stride + depth[None, :], (rows < m) & (depth[None, :] < k), other=0.0)
        if TRANSPOSED:
            w = tl.load(
                w_ptr + columns[:, None] * stride + depth[None, :], (columns[:, None] < n) & (depth[None, :] < k)
            )
            w = tl.trans(w.to(x.dtype))
        else:
            w = tl.load(w_ptr + depth[:, None] * N + columns[None, :], (depth[:, None] < k) & (columns[None, :] < n))
        acc = tl.dot(x, w.to(x.dtype), acc, out_dtype=acc.dtype)
    tl.store(y_tile, acc, is_valid)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    ("types", "flags"),
    [
        ((np.float32, np.float32, np.float32), []),
        ((np.float64, np.float64, np.float64), []),
        ((np.float16, np.float16, np.float32), []),
        ((np.float16, np.float16, np.float32), ["--features=+zfh,+zvfh"]),
        ((BF16, BF16, np.float32), []),
        ((np.float32, FP8, np.float32), []),
        ((np.float16, np.int8, np.float32), []),
        ((np.int8, np.int8, np.int32), []),
    ],
    ids=["f32", "f64", "f16", "f16-in-hardware", "bf16", "fp8-weights", "i8-weights", "i8"],
)
def test_ragged_products(run, target, types, flags, transposed):
    # Each height of a block, ragged panels, and depths from none to several slices.
    sizes = [(m, 64 - 3 * m, 70 + m) for m in range(17)]
    sizes += [(m, n, 1100 - m) for m in (1, 2, 3, 5, 7, 16) for n in (3, 64)]
    sizes += [(m, 33, k) for m in (1, 16) for k in (0, 1, 256, 1024)]
    x, w = integers((16, 1100), types[0]), integers((1100, 64), types[1])
    y = integers((len(sizes), 16, 64), types[2])
    want = y.astype(np.float64)
    for result, (m, n, k) in zip(want, sizes, strict=True):
        result[:m, :n] += exact(x[:m, :k], w[:k, :n])
    stored = w.T.copy() if transposed else w
    flags = [] if target == "host" else flags
    run(linear, [len(sizes)], x, stored, y, np.int32(sizes), 1100, M=16, N=64, TRANSPOSED=transposed, flags=flags)
    np.testing.assert_array_equal(y, want)


@pytest.mark.parametrize("transposed", [False, True])
def test_a_tile_that_is_packed_in_several_parts(run, transposed):
    m, n, k = 20, 250, 400
    x, w, y = integers((m, k)), integers((k, 256)), np.zeros((128, 256), np.float32)
    run(linear, [1], x, w.T.copy() if transposed else w, y, np.int32([m, n, k]), k, M=128, N=256, TRANSPOSED=transposed)
    np.testing.assert_array_equal(y, np.pad(x @ w[:, :n], [(0, 128 - m), (0, 256 - n)]))


@pytest.mark.targets("riscv64-rvv")
@pytest.mark.parametrize("vlen", [128, 1024])
@pytest.mark.parametrize("transposed", [False, True])
def test_other_vector_lengths(run, vlen, transposed):
    sizes = [(1, 64, 300), (2, 61, 299), (16, 64, 300), (13, 7, 33)]
    x, w, y = integers((16, 300)), integers((300, 64)), np.zeros((len(sizes), 16, 64), np.float32)
    stored, flags = w.T.copy() if transposed else w, [f"--vlen={vlen}"]
    run(linear, [len(sizes)], x, stored, y, np.int32(sizes), 300, M=16, N=64, TRANSPOSED=transposed, flags=flags)
    for result, (m, n, k) in zip(y, sizes, strict=True):
        np.testing.assert_array_equal(result, np.pad(x[:m, :k] @ w[:k, :n], [(0, 16 - m), (0, 64 - n)]))


@pytest.mark.targets("riscv64-rvv")
@pytest.mark.parametrize(
    ("types", "instruction"), [((np.float16, np.float32), "vfwmacc.vf"), ((np.int8, np.int32), "vwmacc.vx")]
)
def test_narrow_operands_widen_in_the_multiplication(run, types, instruction):
    x, w, y = integers((64, 40), types[0]), integers((40, 64), types[0]), np.zeros((64, 64), types[1])
    flags = ["--features=+zfh,+zvfh"]
    run(linear, [1], x, w, y, np.int32([64, 64, 40]), 40, M=64, N=64, TRANSPOSED=False, flags=flags)
    np.testing.assert_array_equal(y, exact(x, w))
    assembly = run.compile_again(*flags).stdout
    assert instruction in assembly
    assert not re.search(r"\bvf?macc", assembly)
    assert not re.search(r"sub\s+sp, sp", assembly), "vectors are spilled"


@triton.jit
def strided(a_ptr, b_ptr, c_ptr, k, a_row, a_step, b_step, b_column, M: tl.constexpr, N: tl.constexpr):
    rows, columns, depth = tl.arange(0, M)[:, None], tl.arange(0, N)[None, :], tl.arange(0, 16)
    a_tile = a_ptr + rows * a_row + depth[None, :] * a_step
    b_tile = b_ptr + depth[:, None] * b_step + columns * b_column
    acc = tl.zeros((M, N), tl.float32)
    for done in range(0, k, 16):
        acc += tl.dot(tl.load(a_tile, depth[None, :] < k - done), tl.load(b_tile, depth[:, None] < k - done))
        a_tile += 16 * a_step
        b_tile += 16 * b_step
    tl.store(c_ptr + rows * N + columns, acc)


@pytest.mark.parametrize(
    ("shape", "strides"),
    [
        ((32, 16), (50, 1, 16, 1)),
        ((32, 16), (50, 1, 1, 50)),
        ((32, 16), (1, 32, 32, 2)),
        ((2, 2), (50, 1, 1, 50)),
        ((1, 1), (0, 1, 1, 0)),
    ],
)
def test_strides_that_are_arguments(run, shape, strides):
    (m, n), k = shape, 50
    a, b, c = integers((2000,)), integers((2000,), seed=1), np.zeros(shape, np.float32)
    run(strided, [1], a, b, c, k, *strides, M=m, N=n)
    rows, columns, depth = np.arange(m)[:, None], np.arange(n), np.arange(k)
    lhs, rhs = a[rows * strides[0] + depth * strides[1]], b[depth[:, None] * strides[2] + columns * strides[3]]
    np.testing.assert_array_equal(c, lhs @ rhs)


@triton.jit
def paged(x_ptr, w_ptr, y_ptr, table_ptr, count, n):
    """Two sums, over pages that a table lists. The second has more valid columns than its operand."""
    i, j = tl.arange(0, 16)[:, None], tl.arange(0, 16)[None, :]
    first, second = tl.zeros((16, 16), tl.float32), tl.full((16, 16), 3, tl.float32)
    for trip in range(count):
        page = tl.load(table_ptr + tl.program_id(0) * count + trip)
        x = tl.load(x_ptr + i * 64 + trip * 16 + j)
        first = tl.dot(x, tl.load(w_ptr + page * 256 + i * 16 + j), first)
        second = tl.dot(x, tl.load(w_ptr + trip * 256 + i * 16 + j, j < n, other=2.0), second)
    tl.store(y_ptr + tl.program_id(0) * 256 + i * 16 + j, first - 2 * second)


@pytest.mark.parametrize("n", [16, 11])
def test_only_trips_that_continue_each_other_merge(run, n):
    table = np.int32([[0, 1, 2, 3], [1, 2, 3, 4], [0, 1, 2, 4], [1, 0, 2, 3], [2, 2, 2, 2]])
    x, w, y = integers((16, 64)), integers((5, 16, 16)), np.zeros((5, 16, 16), np.float32)
    run(paged, [5], x, w, y, table, 4, n)
    second = 3 + x @ np.where(np.arange(16) < n, w[:4].reshape(64, 16), 2)
    np.testing.assert_array_equal(y, x @ w[table].reshape(5, 64, 16) - 2 * second)


@triton.jit
def wrapping(x_ptr, w_ptr, y_ptr, first, limit, stride):
    i, j = tl.arange(0, 16)[:, None], tl.arange(0, 16)[None, :]
    acc = tl.zeros((16, 16), tl.float32)
    for start in range(0, 48, 16):
        x = tl.load(x_ptr + (i * stride + start + j), (i < 1) & (first + start + j < limit), other=0.0)
        acc = tl.dot(x, tl.load(w_ptr + (start + i) * 16 + j, first + start + i < limit, other=0.0), acc)
    tl.store(y_ptr + i * 16 + j, acc, i < 1)


@pytest.mark.parametrize(("first", "stride"), [(2**31 - 24, 48), (2**31 - 32, 48), (2**31 - 60, 2**30)])
def test_masks_and_offsets_that_wrap(run, first, stride):
    limit = 2**31 - 20
    x, w, y = integers((48,)), integers((48, 16)), np.zeros(16, np.float32)
    run(wrapping, [1], x, w, y, first, limit, stride)
    np.testing.assert_array_equal(y, x * ((first + np.arange(48)).astype(np.int32) < limit) @ w)


@triton.jit
def clamp(indices, count, HOW: tl.constexpr):
    if HOW == "remainder":
        return indices % count
    elif HOW == "minimum":
        return tl.minimum(indices, count - 1)
    else:
        return tl.where(indices < count, indices, 0)


@triton.jit
def clamped(a_ptr, b_ptr, c_ptr, m, n, k, HOW: tl.constexpr, SHIFT: tl.constexpr):
    """As in Triton's tutorials, only the store masks the rows and the columns."""
    rows, columns = (tl.program_id(0) - 1) * 16 + tl.arange(0, 16), tl.program_id(1) * 16 + tl.arange(0, 16)
    depth = tl.arange(0, 16)
    a_tile = a_ptr + ((32 + clamp(rows + SHIFT, m, HOW))[:, None] * k + depth[None, :])
    b_tile = b_ptr + (depth[:, None] * n + clamp(columns, n, HOW)[None, :])
    acc = tl.zeros((16, 16), tl.float32)
    for done in range(0, k, 16):
        acc = tl.dot(tl.load(a_tile, depth[None, :] < k - done), tl.load(b_tile, depth[:, None] < k - done), acc)
        a_tile += 16
        b_tile += 16 * n
    tl.store(c_ptr + (16 + rows[:, None]) * n + columns[None, :], acc, (rows[:, None] < m) & (columns[None, :] < n))


@pytest.mark.parametrize("how", ["remainder", "minimum", "where"])
@pytest.mark.parametrize(("m", "shift"), [(21, 0), (5, 0), (21, 1)])
def test_clamped_indices(run, interpret, how, m, shift):
    # The first programs have negative rows, and a shift makes the clamp act on a row that is stored.
    n, k = 19, 40
    a, b = integers((32 + m, k)), integers((k, n))
    got, want = np.zeros((2, 16 + m, n), np.float32)
    interpret(clamped, [4, 2], a, b, want, m, n, k, HOW=how, SHIFT=shift)
    run(clamped, [4, 2], a, b, got, m, n, k, HOW=how, SHIFT=shift)
    np.testing.assert_array_equal(got, want)
    if shift == 0:
        assert run.compile_again(stage="linalg").stdout.count("cpu.load_view") == 2


@triton.jit
def in_place(x_ptr, w_ptr, STORES_EACH_TRIP: tl.constexpr):
    i, j = tl.arange(0, 16)[:, None], tl.arange(0, 16)[None, :]
    acc = tl.zeros((16, 16), tl.float32)
    for start in range(0, 32, 16):
        acc = tl.dot(tl.load(x_ptr + i * 32 + start + j), tl.load(w_ptr + (start + i) * 16 + j), acc)
        if STORES_EACH_TRIP:
            tl.store(x_ptr + i * 32 + 16 + j, acc)
    tl.store(w_ptr + i * 16 + j, acc)


@pytest.mark.parametrize("stores_each_trip", [False, True])
def test_results_that_overwrite_operands(run, stores_each_trip):
    x, w = integers((16, 32)), integers((32, 16))
    first = x[:, :16] @ w[:16]
    want = first + (first if stores_each_trip else x[:, 16:]) @ w[16:]
    run(in_place, [1], x, w, STORES_EACH_TRIP=stores_each_trip)
    np.testing.assert_array_equal(w[:16], want)


@triton.jit
def batched(a_ptr, b_ptr, c_ptr, k):
    batch, i, j = tl.arange(0, 2)[:, None, None], tl.arange(0, 16)[None, :, None], tl.arange(0, 16)[None, None, :]
    acc = tl.zeros((2, 16, 16), tl.float32)
    for start in tl.range(0, k, 16, loop_unroll_factor=2):
        at = (batch * 16 + i) * k + start + j
        acc = tl.dot(tl.load(a_ptr + at), tl.trans(tl.load(b_ptr + at), 0, 2, 1), acc)
    tl.store(c_ptr + (batch * 16 + i) * 16 + j, acc)


def test_batches_in_an_unrolled_loop(run):
    a, b, c = integers((2, 16, 80)), integers((2, 16, 80), seed=1), np.zeros((2, 16, 16), np.float32)
    run(batched, [1], a, b, c, 80)
    np.testing.assert_array_equal(c, a @ b.transpose(0, 2, 1))


@triton.jit
def unrolled(a_ptr, b_ptr, c_ptr, n, k, COUNT: tl.constexpr):
    i, j = tl.arange(0, 16)[:, None], tl.arange(0, 16)[None, :]
    acc = tl.zeros((16, 16), tl.float32)
    for step in tl.static_range(COUNT):
        a = tl.load(a_ptr + i * k + step * 16 + j, step * 16 + j < k, other=0.0)
        b = tl.load(b_ptr + (step * 16 + i) * n + j, (step * 16 + i < k) & (j < n), other=0.0)
        acc = tl.dot(a, b, -acc)
    tl.store(c_ptr + i * 16 + j, acc)


def test_unrolled_dots_share_their_code(run):
    count, n, k = 70, 13, 1111
    a, b, c = integers((16, k)), integers((k, n)), np.ones((16, 16), np.float32)
    run(unrolled, [1], a, b, c, n, k, COUNT=count)
    signs = (-1.0) ** (count - 1 - np.arange(k) // 16)
    np.testing.assert_array_equal(c, np.pad(a * signs @ b, [(0, 0), (0, 3)]))
    assert run.compile_again(stage="vector").stdout.count("func.func private @outlined.product") == 1
