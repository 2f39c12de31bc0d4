"""Tiles too large for their warps, and accesses that a GPU's layouts could get wrong."""

import numpy as np
import pytest
import triton
import triton.language as tl

pytestmark = pytest.mark.targets("gfx942", "gfx1100", "sm_80", "sm_90")


def integers(shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).integers(-3, 4, shape).astype(dtype)


@triton.jit
def project(x_ptr, w_ptr, out_ptr, D: tl.constexpr, K: tl.constexpr):
    d, k = tl.arange(0, D), tl.arange(0, K)
    acc = tl.zeros((D, D), tl.float32)
    for start in range(0, D, K):
        x = tl.load(x_ptr + d[:, None] * D + start + k[None, :])
        acc = tl.dot(x, tl.load(w_ptr + (start + k[:, None]) * D + d[None, :]), acc)
    tl.store(out_ptr + d[:, None] * D + d[None, :], acc.to(tl.float16))


def test_parts_of_a_dot_do_not_overwrite_its_input(run):
    x, w = integers((256, 256), np.float16), integers((256, 256), np.float16, 1)
    want = x.astype(np.float32) @ w.astype(np.float32)
    run(project, [1], x, w, x[:], D=256, K=16, num_warps=1)
    np.testing.assert_array_equal(x, want)


@triton.jit
def center(x_ptr, peak_ptr, ROWS: tl.constexpr, N: tl.constexpr):
    rows = tl.arange(0, ROWS)
    at = x_ptr + rows[:, None] * N + tl.arange(0, N)[None, :]
    x = tl.load(at)
    tl.store(peak_ptr + rows, tl.argmax(x, axis=1))
    tl.store(at, x - tl.sum(x, axis=1)[:, None])


@pytest.mark.parametrize("shape", [(1, 65536), (2, 32768), (512, 128)])
def test_reductions_in_parts(run, shape):
    x, peak = integers(shape), np.zeros(shape[0], np.int32)
    x[:, shape[1] // 3] = 9
    want = x - x.sum(axis=1, keepdims=True)
    run(center, [1], x, peak, ROWS=shape[0], N=shape[1], num_warps=1)
    np.testing.assert_array_equal(x, want)
    np.testing.assert_array_equal(peak, shape[1] // 3)


@triton.jit
def scale_by_running_sums(x_ptr, steps_ptr, tiles, N: tl.constexpr):
    n = tl.arange(0, N)
    factor = tl.cumsum(tl.load(steps_ptr + n), axis=0)
    at = x_ptr + n[:, None] * N + n[None, :]
    for _ in range(tiles):
        tl.store(at, tl.load(at) * factor[:, None])
        at += N * N


def test_parts_inside_a_loop_use_values_from_before_it(run):
    x, steps = integers((2, 256, 256)), integers(256, seed=1)
    want = x * np.cumsum(steps)[:, None]
    run(scale_by_running_sums, [1], x, steps, 2, N=256, num_warps=1)
    np.testing.assert_array_equal(x, want)


@triton.jit
def transpose_in_place(x_ptr, N: tl.constexpr):
    n = tl.arange(0, N)
    at = x_ptr + n[:, None] * N + n[None, :]
    tl.store(at, tl.trans(tl.load(at)))


def test_parts_of_a_transpose_do_not_overwrite_its_input(run):
    x = np.arange(256 * 256, dtype=np.int32).reshape(256, 256)
    want = x.T.copy()
    run(transpose_in_place, [1], x, N=256, num_warps=2)
    np.testing.assert_array_equal(x, want)


@triton.jit
def sum_wrapped_rows(base_ptr, table_ptr, out_ptr, first, period, N: tl.constexpr):
    at = table_ptr + (first + tl.arange(0, N)) % period
    total = tl.zeros((N,), tl.float32)
    for _ in range(3):
        total += tl.load(at)
        at += 128
    tl.store(out_ptr + tl.arange(0, N), total)


@pytest.mark.parametrize(("first", "period"), [(32, 48), (-208, 48), (-208, -16), (2**31 - 64, 48)])
def test_vector_loads_through_a_signed_remainder(run, first, period):
    table, out = np.arange(512, dtype=np.float32), np.zeros(256, np.float32)
    run(sum_wrapped_rows, [1], table, table[64:], out, first, period, N=256, num_warps=1)
    index = 64 + np.fmod((first + np.arange(256)).astype(np.int32), period)
    np.testing.assert_array_equal(out, table[index] + table[index + 128] + table[index + 256])


@triton.jit
def take_ticket(counter_ptr, out_ptr, N: tl.constexpr):
    ticket = tl.load(counter_ptr + tl.program_id(0))
    tl.store(counter_ptr + tl.program_id(0), ticket + 1)
    tl.store(out_ptr + tl.arange(0, N), ticket)


def test_every_warp_loads_an_element_before_one_overwrites_it(run):
    counter, out = np.array([7], np.int32), np.zeros(512, np.int32)
    run(take_ticket, [1], counter, out, N=512)
    assert counter[0] == 8
    np.testing.assert_array_equal(out, 7)


@triton.jit
def deep_dot(a_ptr, b_ptr, out_ptr, trips, N: tl.constexpr, K: tl.constexpr):
    n, k = tl.arange(0, N), tl.arange(0, K)
    a_tile = a_ptr + n[:, None] * K + k[None, :]
    acc = tl.zeros((N, N), tl.float32)
    for _ in range(trips):
        acc = tl.dot(tl.load(a_tile), tl.load(b_ptr + k[:, None] * N + n[None, :]), acc)
        a_tile += N * K
        tl.store(out_ptr + n[:, None] * N + n[None, :], acc)


def test_operands_larger_than_shared_memory(run):
    a, b, out = integers((2, 64, 512), np.float16), integers((512, 64), np.float16, 1), np.zeros((64, 64), np.float32)
    run(deep_dot, [1], a, b, out, 2, N=64, K=512)
    np.testing.assert_array_equal(out, a.sum(axis=0, dtype=np.float32) @ b.astype(np.float32))


@triton.jit
def gram_and_count(x_ptr, out_ptr, count_ptr, N: tl.constexpr):
    n = tl.arange(0, N)
    x = tl.load(x_ptr + n[:, None] * 16 + tl.arange(0, 16)[None, :])
    tl.store(out_ptr + n[:, None] * N + n[None, :], tl.dot(x, x.T))
    tl.atomic_add(count_ptr + n, n, sem="relaxed")


def test_an_atomic_that_lacks_an_axis_acts_once(run):
    x, out, count = integers((256, 16), np.float16), np.zeros((256, 256), np.float32), np.zeros(256, np.int32)
    run(gram_and_count, [1], x, out, count, N=256, num_warps=1)
    np.testing.assert_array_equal(out, x.astype(np.float32) @ x.T.astype(np.float32))
    np.testing.assert_array_equal(count, np.arange(256))


@triton.jit
def read_back(x_ptr, total_ptr, flag, N: tl.constexpr):
    at = x_ptr + tl.arange(0, N)
    x = tl.load(at)
    if flag > 0:
        tl.store(at, x + 1)
    tl.store(at, tl.load(at) * 2)
    tl.store(total_ptr, tl.sum(tl.load(at)))


def test_parts_read_back_what_was_stored(run):
    x, total = integers(65536), np.zeros(1, np.float32)
    want = (x + 1) * 2
    run(read_back, [1], x, total, 1, N=65536, num_warps=1)
    np.testing.assert_array_equal(x, want)
    assert total[0] == want.sum()


@triton.jit
def shift_and_add_total(x_ptr, N: tl.constexpr):
    n = tl.arange(0, N)
    x = tl.load(x_ptr + n)
    tl.store(x_ptr + N // 2 + n, x + tl.sum(x))


def test_a_store_follows_all_loads_that_reach_it_through_a_reduction(run):
    n = 32768
    x = integers(2 * n)
    want = x.copy()
    want[n // 2 : n // 2 + n] = x[:n] + x[:n].sum()
    run(shift_and_add_total, [1], x, N=n, num_warps=1)
    np.testing.assert_array_equal(x, want)


@triton.jit
def running_total(x_ptr, N: tl.constexpr):
    at = x_ptr + tl.arange(0, N)
    tl.store(at, tl.cumsum(tl.load(at), 0))


def test_a_tile_that_neither_fits_nor_splits_is_spilled(run):
    x = integers(65536, np.int32)
    want = np.cumsum(x)
    run(running_total, [1], x, N=65536, num_warps=1)
    np.testing.assert_array_equal(x, want)


@triton.jit
def count_large_remainders(out_ptr, start, stride):
    rows, columns = tl.arange(0, 64), tl.arange(0, 128)
    remainders = ((start + rows[:, None] * stride + columns[None, :] * 3) % 4).to(tl.int64)
    flags = tl.where((~remainders).to(tl.float32) < -2.5, 2.0, 0.5).to(tl.uint16).to(tl.int1)
    tl.store(out_ptr + (rows ^ 50), tl.sum(flags.to(tl.uint8), 1).to(tl.uint8))


@pytest.mark.targets("gfx1100")
def test_values_survive_when_the_register_allocator_runs_out_of_budget(run):
    out = np.zeros(64, np.uint8)
    run(count_large_remainders, [1], out, -400, 7, num_warps=1)
    assert "register allocation was cut short" in run.compile_again("--remarks").stderr
    rows, columns = np.ogrid[:64, :128]
    want = (np.fmod(-400 + rows * 7 + columns * 3, 4) >= 2).sum(1)
    np.testing.assert_array_equal(out[np.arange(64) ^ 50], want)


@triton.jit
def repeat_product(a_ptr, b_ptr, c_ptr, stride, trips):
    rows, columns = tl.arange(0, 64)[:, None], tl.arange(0, 256)[None, :]
    total = tl.zeros((64, 256), tl.int32)
    for _ in range(trips):
        a = tl.load(a_ptr + rows * 256 + columns)
        b = tl.load(b_ptr + tl.arange(0, 256)[:, None] * 256 + columns)
        total += tl.dot(a, b, out_dtype=tl.int32)
    tl.store(c_ptr + columns * stride + rows, total)


@pytest.mark.targets("gfx1100", "gfx1201")
def test_a_spill_buffer_stays_out_of_shared_memory(run):
    random = np.random.default_rng(0)
    a, b = random.integers(-4, 5, (64, 256), np.int8), random.integers(-4, 5, (256, 256), np.int8)
    c = np.zeros((256, 64), np.int32)
    run(repeat_product, [1], a, b, c, 64, 2, waves_per_eu=1)
    np.testing.assert_array_equal(c.T, 2 * a.astype(np.int32) @ b)
