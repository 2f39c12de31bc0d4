"""The CPU targets choose the axis of the lanes, segments and narrow types. None of that may show in the results."""

import numpy as np
import pytest
import triton
import triton.language as tl

pytestmark = pytest.mark.targets("riscv64-rvv", "host")


def numbers(shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(dtype)


def assembly_has(run, *mnemonics):
    """Only RISC-V has instructions for segments and for widening."""
    return run.target != "riscv64-rvv" or all(name in run.compile_again().stdout for name in mnemonics)


@triton.jit
def short_softmax(x_ptr, y_ptr, rows, columns, stride, N: tl.constexpr):
    r, c = tl.arange(0, 64)[:, None], tl.arange(0, N)[None, :]
    inside = (r < rows) & (c < columns)
    x = tl.load(x_ptr + r * stride + c, inside, -float("inf"))
    e = tl.exp(x - tl.max(x, 1)[:, None])
    tl.store(y_ptr + r * stride + c, e / tl.sum(e, 1)[:, None], inside)


@pytest.mark.parametrize(("width", "columns"), [(2, 2), (8, 8), (8, 5), (16, 16)])
def test_short_rows_with_a_mask_and_a_stride(run, width, columns):
    x, y = numbers((64, 19)), np.zeros((64, 19), np.float32)
    run(short_softmax, [1], x, y, 45, columns, 19, N=width)
    want, e = np.zeros_like(y), np.exp(x[:45, :columns])
    want[:45, :columns] = e / e.sum(1, keepdims=True)
    np.testing.assert_allclose(y, want, rtol=1e-5)


@triton.jit
def rank_rows(x_ptr, y_ptr, at_ptr, rows):
    r = tl.arange(0, 128)
    where = r[:, None] * 4 + tl.arange(0, 4)[None, :]
    x = tl.load(x_ptr + where, r[:, None] < rows)
    least, at = tl.min(x, 1, return_indices=True)
    tl.store(y_ptr + where, x - least[:, None], r[:, None] < rows)
    tl.store(at_ptr + r, at, r < rows)


@pytest.mark.parametrize("in_place", [False, True])
def test_short_rows_are_segments(run, in_place):
    x, at = numbers((101, 4)), np.zeros(101, np.int32)
    want, want_at = x - x.min(1, keepdims=True), x.argmin(1)
    y = x[:] if in_place else np.zeros_like(x)
    run(rank_rows, [1], x, y, at, 101)
    np.testing.assert_array_equal(y, want)
    np.testing.assert_array_equal(at, want_at)
    assert assembly_has(run, "vlseg4e32", "vsseg4e32")


@triton.jit
def rotate_pairs(x_ptr, y_ptr, stride, pairs, STYLE: tl.constexpr):
    rows, i = tl.arange(0, 4)[:, None] * stride, tl.arange(0, 32)[None, :]
    if STYLE == "split":
        j = tl.arange(0, 64)[None, :]
        a, b = tl.split(tl.load(x_ptr + rows + j, j < 2 * pairs).to(tl.float32).reshape(4, 32, 2))
        tl.store(y_ptr + rows + j, tl.interleave(a * i - b, a + b * i), j < 2 * pairs)
    else:
        first, second = (2 * i, 2 * i + 1) if STYLE == "strides" else (i, i + 32)
        a, b = tl.load(x_ptr + (rows + first), i < pairs), tl.load(x_ptr + (rows + second), i < pairs)
        tl.store(y_ptr + (rows + first), a * i - b, i < pairs)
        tl.store(y_ptr + (rows + second), a + b * i, i < pairs)


@pytest.mark.parametrize("style", ["strides", "split", "halves"])
@pytest.mark.parametrize(("stride", "shift"), [(64, None), (67, 0), (-64, 1)])
def test_pairs_are_split_and_joined(run, interpret, style, stride, shift):
    results = []
    for launcher in (run, interpret):
        memory = numbers(1024, np.float16)
        target = memory[700:] if shift is None else memory[200 + shift :]
        launcher(rotate_pairs_from, [1], memory, target, stride, 27, STYLE=style)
        results.append(memory)
    np.testing.assert_array_equal(*results)


@triton.jit
def rotate_pairs_from(x_ptr, y_ptr, stride, pairs, STYLE: tl.constexpr):
    rotate_pairs(x_ptr + 200, y_ptr, stride, pairs, STYLE)


@pytest.mark.parametrize("style", ["strides", "split"])
def test_pairs_are_segments(run, style):
    x, y = numbers((4, 32, 2)), np.zeros((4, 32, 2), np.float32)
    run(rotate_pairs, [1], x, y, 64, 32, STYLE=style)
    a, b, i = x[..., 0], x[..., 1], np.arange(32)
    np.testing.assert_array_equal(y, np.stack([a * i - b, a + b * i], -1))
    assert assembly_has(run, "vlseg2e32", "vsseg2e32")


@triton.jit
def overlap_fields(y_ptr, stride):
    at = tl.arange(0, 4)[:, None] * stride + 2 * tl.arange(0, 8)[None, :]
    tl.store(y_ptr + at, at)
    tl.store(y_ptr + at + 1, -at)


def test_the_later_of_two_joined_stores_wins(run):
    y, want = np.zeros(64, np.int32), np.zeros(64, np.int32)
    run(overlap_fields, [1], y, 15)
    at = np.arange(4)[:, None] * 15 + 2 * np.arange(8)
    want[at], want[at + 1] = at, -at
    np.testing.assert_array_equal(y, want)


@triton.jit
def swap_neighbours(x_ptr, y_ptr, n):
    i = tl.arange(0, 64)
    a, b = tl.split(tl.load(x_ptr + i, i < n, 9).reshape(32, 2))
    tl.store(y_ptr + i, tl.interleave(b, a), i < n)
    tl.store(y_ptr + 64 + tl.arange(0, 32), tl.load(x_ptr + 2 * tl.arange(0, 32), tl.arange(0, 32) < (n + 1) // 2))


@pytest.mark.parametrize("n", [1, 41, 64])
def test_a_mask_may_end_inside_a_pair(run, n):
    x, y = numbers(n, np.int16), np.zeros(96, np.int16)
    run(swap_neighbours, [1], x, y, n)
    np.testing.assert_array_equal(y[:n], np.append(x, 9)[np.arange(n) ^ 1])
    np.testing.assert_array_equal(y[64 : 64 + (n + 1) // 2], x[::2])


@triton.jit
def unpack(q_ptr, scales_ptr, x_ptr, y_ptr, start, n, group, PER: tl.constexpr):
    rows, k = tl.arange(0, 4)[:, None], start + tl.arange(0, 256)[None, :]
    q = tl.load(q_ptr + rows * 200 + k // PER, k < n, 0)
    w = ((q >> (k % PER) * (8 // PER)) & (1 << 8 // PER) - 1).to(tl.float32)
    scale = tl.load(scales_ptr + k // group, k < n, 0.0)
    tl.store(y_ptr + tl.arange(0, 4), tl.sum(w * scale * tl.load(x_ptr + k, k < n, 0.0), 1))


@pytest.mark.parametrize(
    ("per", "start", "n", "group"), [(2, 64, 300, 32), (4, 0, 256, 64), (2, 3, 200, 32), (2, 0, 99, 32), (2, 0, 256, 7)]
)
def test_packed_values_are_unpacked_in_phases(run, per, start, n, group):
    q = np.random.default_rng(0).integers(0, 256, (4, 200), np.uint8)
    scales, x, y = numbers(64), numbers(n, seed=1), np.zeros(4, np.float32)
    run(unpack, [1], q, scales, x, y, start, n, group, PER=per)
    k = np.arange(start, min(n, start + 256))
    w = (q[:, k // per] >> (k % per) * (8 // per)) & (1 << 8 // per) - 1
    np.testing.assert_array_equal(y, (w * scales[k // group] * x[k]).sum(1))
    assert assembly_has(run, f"vlseg{per}e32")


@triton.jit
def block_products(q_ptr, x_ptr, y_ptr, shift):
    rows, blocks, j = tl.arange(0, 4), tl.arange(0, 32), tl.arange(0, 16)
    q = tl.load(q_ptr + (rows[:, None, None] * 32 + blocks[None, :, None]) * 16 + j[None, None, :]).to(tl.int32)
    at = x_ptr + shift + blocks[:, None] * 32 + j[None, :]
    low, high = tl.load(at).to(tl.int32)[None], tl.load(at + 16).to(tl.int32)[None]
    tl.store(y_ptr + rows[:, None] * 32 + blocks, tl.sum(((q & 15) - 8) * low + ((q >> 4) - 8) * high, 2))


@pytest.mark.parametrize(("dtype", "shift"), [(np.uint8, 0), (np.uint8, 3), (np.int8, 0)])
def test_narrow_sums_reach_the_ends_of_their_range(run, dtype, shift):
    random = np.random.default_rng(0)
    q = random.integers(0, 256, (4, 32, 16)).astype(dtype)
    x, y = random.integers(-128, 128, 1024 + shift, np.int8), np.zeros((4, 32), np.int32)
    q[:, 0], q[:, 1], q[:, 2], x[: 96 + shift] = *np.array([0, 255, 128]).astype(dtype), -128
    run(block_products, [1], q, x, y, shift)
    wide, halves = q.astype(int), x[shift:].reshape(32, 2, 16)
    np.testing.assert_array_equal(y, (((wide & 15) - 8) * halves[:, 0] + ((wide >> 4) - 8) * halves[:, 1]).sum(2))
    assert dtype is np.int8 or assembly_has(run, "vwmacc", "vlseg4e16")


@triton.jit
def stencil(x_ptr, y_ptr, first, height, width, pitch, RADIUS: tl.constexpr):
    at = first + tl.arange(0, 128)
    y, x = at // width, at % width
    total = tl.zeros((128,), tl.float32)
    for dy in tl.static_range(-1, 2):
        for dx in tl.static_range(-RADIUS, RADIUS + 1):
            inside = (y + dy >= 0) & (y + dy < height) & (x + dx >= 0) & (x + dx < width)
            total += tl.load(x_ptr + (y + dy) * pitch + x + dx, inside, 1.0) * (dy * 5 + dx)
    tl.store(y_ptr + tl.arange(0, 128), total + x)


@pytest.mark.parametrize(
    ("first", "height", "width", "pitch", "radius"),
    [
        (0, 9, 13, 13, 1),
        (50, 40, 16, 16, 2),
        (290, 2, 300, 300, 1),
        (5, 70, 2, 2, 2),
        (0, 100, 1, 1, 1),
        (7, 9, 13, 15, 1),
        (-20, 9, 13, 13, 1),
        (32700, 2, 32767, 32767, 1),
    ],
)
def test_a_stencil_on_a_flat_index(run, interpret, first, height, width, pitch, radius):
    x, got, want = numbers(height * pitch), np.zeros(128, np.float32), np.zeros(128, np.float32)
    run(stencil, [1], x, got, first, height, width, pitch, RADIUS=radius)
    interpret(stencil, [1], x, want, first, height, width, pitch, RADIUS=radius)
    np.testing.assert_array_equal(got, want)


@triton.jit
def divide_rows(x_ptr, d_ptr, y_ptr, N: tl.constexpr):
    rows = tl.program_id(0) * 64 + tl.arange(0, 64)
    at = rows[:, None] * N + tl.arange(0, N)[None, :]
    tl.store(y_ptr + at, tl.load(x_ptr + at) / tl.load(d_ptr + rows)[:, None])


@pytest.mark.parametrize("width", [4, 64])
def test_a_shared_divisor_gives_correctly_rounded_quotients(run, width):
    random = np.random.default_rng(0)
    # Neighbouring rows have like sizes, so that most vectors take one path or the other as a whole.
    sizes = np.repeat(np.exp2(random.integers(-75, 75, (128, 2))), 32, 0)
    x = (random.uniform(1, 2, (4096, width)) * random.choice([-1, 1], (4096, width)) * sizes[:, :1]).astype(np.float32)
    d = (random.uniform(1, 2, 4096) * random.choice([-1, 1], 4096) * sizes[:, 1]).astype(np.float32)
    special = np.array([0.0, -0.0, np.inf, -np.inf, np.nan, 1e-45, 3e-45, 3e38], np.float32)
    x[:64], d[:64] = special[np.arange(64) % 8, None], special[np.arange(64) // 8]
    x[64:512:56, 1], d[64:512] = special, 6
    y = np.zeros_like(x)
    run(divide_rows, [64], x, d, y, N=width)
    with np.errstate(all="ignore"):
        want = x / d[:, None]
    np.testing.assert_array_equal(y, want)
    np.testing.assert_array_equal(np.signbit(y[want == 0]), np.signbit(want[want == 0]))


@triton.jit
def looped_taps(x_ptr, y_ptr, height, width):
    y, x = tl.arange(0, 16)[:, None], tl.arange(0, 64)[None, :]
    total = tl.zeros((16, 64), tl.float32)
    for dy in range(3):
        for dx in range(3):
            row, column = y + dy - 1, x + dx - 1
            inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
            total += tl.load(x_ptr + row * width + column, inside, 1.0) * (dy * 3 + dx)
    tl.store(y_ptr + y * width + x, total, (y < height) & (x < width))


@pytest.mark.parametrize(("height", "width"), [(13, 50), (1, 1)])
def test_taps_in_loops(run, height, width):
    x, y = numbers((height, width)), np.zeros((height, width), np.float32)
    run(looped_taps, [1], x, y, height, width)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, 1, constant_values=1), (3, 3))
    np.testing.assert_array_equal(y, (windows * np.arange(9).reshape(3, 3)).sum((2, 3)))


@triton.jit
def transpose(x_ptr, y_ptr, rows, columns):
    r, c = tl.arange(0, 32), tl.arange(0, 64)
    x = tl.load(x_ptr + r[:, None] * columns + c, (r[:, None] < rows) & (c < columns))
    tl.store(y_ptr + c[:, None] * rows + r, tl.trans(x), (c[:, None] < columns) & (r < rows))


@pytest.mark.parametrize(("dtype", "rows"), [(np.float32, 30), (np.int8, 32), (np.float64, 5), (np.float16, 1)])
def test_a_transposition_stores_four_rows_at_once(run, dtype, rows):
    x, y = numbers((rows, 51), dtype), np.zeros((51, rows), dtype)
    run(transpose, [1], x, y, rows, 51)
    np.testing.assert_array_equal(y, x.T)
    assert assembly_has(run, "vssseg4e")


@triton.jit
def unpack_rows(q_ptr, x_ptr, y_ptr, depth):
    k, n = tl.arange(0, 32)[:, None], tl.arange(0, 16)
    q = (tl.load(q_ptr + k // 8 * 16 + n, k < depth, 0) >> k % 8 * 4) & 15
    tl.store(y_ptr + n, tl.sum(q * tl.load(x_ptr + k, k < depth, 0), 0))


@pytest.mark.parametrize("depth", [32, 24, 13])
def test_packed_rows_are_unpacked_in_phases(run, depth):
    q = np.random.default_rng(0).integers(-(2**31), 2**31, (4, 16), np.int32)
    x, y, k = numbers(depth, np.int32), np.zeros(16, np.int32), np.arange(depth)
    run(unpack_rows, [1], q, x, y, depth)
    np.testing.assert_array_equal(y, x @ ((q[k // 8] >> (k % 8 * 4)[:, None]) & 15))
