"""The functions of `triton.language` that the frontend builds from simpler operations."""

import numpy as np
import pytest
import triton
import triton.language as tl
from triton.language.extra import libdevice

on_interpreter = pytest.mark.targets("interpreter")


def shuffled(*shape, dtype=np.float32):
    return (np.random.default_rng(0).permutation(np.prod(shape)) // 2 - 9).reshape(shape).astype(dtype)


@triton.jit
def load_tile(ptr, SHAPE: tl.constexpr):
    return tl.load(ptr + tl.arange(0, tl.zeros(SHAPE, tl.int1).numel)).reshape(SHAPE)


@triton.jit
def apply(x_ptr, out_ptr, SHAPE: tl.constexpr, NAME: tl.constexpr, ARGUMENTS: tl.constexpr):
    y = getattr(tl, NAME)(load_tile(x_ptr, SHAPE), *ARGUMENTS)
    tl.store(out_ptr + tl.arange(0, y.numel), y.ravel())


def check(run, x, name, arguments, want):
    out = np.zeros(want.shape, want.dtype)
    run(apply, (1,), x, out, SHAPE=x.shape, NAME=name, ARGUMENTS=arguments)
    np.testing.assert_allclose(out, want, rtol=1e-6)


def test_sort(run):
    x = shuffled(2, 32)
    check(run, x, "sort", (), np.sort(x))


def test_topk(run):
    x = shuffled(2, 32, dtype=np.int16)
    check(run, x, "topk", (4,), np.sort(x)[:, :-5:-1])


@on_interpreter
@pytest.mark.parametrize(
    ("name", "arguments", "reference"),
    [
        ("sort", (0, True), lambda x: np.sort(x, 0)[::-1]),
        ("topk", (1,), lambda x: x.max(-1)),
        ("topk", (2, 1, False), lambda x: np.sort(x, 1)[:, :2]),
        ("flip", (1,), lambda x: x[:, ::-1]),
        ("flip", (), lambda x: x[..., ::-1]),
        ("trans", (), lambda x: x.swapaxes(1, 2)),
        ("permute", (2, 0, 1), lambda x: x.transpose(2, 0, 1)),
        ("softmax", (1,), lambda x: np.exp(x - x.max(1)[:, None]) / np.exp(x - x.max(1)[:, None]).sum(1)[:, None]),
        ("sum", (), lambda x: x.sum()[None]),
        ("min", (-2,), lambda x: x.min(1)),
        ("argmax", (2,), lambda x: x.argmax(2)),
        ("argmin", (None,), lambda x: x.argmin()[None]),
        ("cumsum", (1, True), lambda x: x[:, ::-1].cumsum(1)[:, ::-1]),
        ("cumprod", (0,), lambda x: x.cumprod(0)),
    ],
)
def test_functions_of_one_tensor(run, name, arguments, reference):
    x = shuffled(2, 4, 8)
    check(run, x, name, arguments, reference(x))


@on_interpreter
def test_narrow_integers(run):
    x = np.array([200, 100, 3, 255], np.uint8)
    check(run, x, "sum", (), np.array([558]))
    check(run, x, "sort", (), np.sort(x))
    check(run, x, "xor_sum", (), np.bitwise_xor.reduce(x)[None])
    check(run, x[:3:2].copy(), "reduce_or", (0,), np.array([203]))
    check(run, np.array([1, 9, 7, 2], np.uint8), "bitonic_merge", (), np.array([1, 2, 7, 9]))


@triton.jit
def sum_and_gap(a, b):
    if a > b:
        return a + b, a - b
    return a + b, b - a


@triton.jit
def pairs(x_ptr, y_ptr, out_ptr):
    x, y = load_tile(x_ptr, (2, 4)), load_tile(y_ptr, (2, 4))
    results = (tl.cat(x, y), tl.cat(x, y, dim=1), tl.interleave(x, y), tl.join(*tl.map_elementwise(sum_and_gap, x, y)))
    for row in tl.static_range(4):
        tl.store(out_ptr + 16 * row + tl.arange(0, 16), results[row].unsqueeze(0).squeeze(0).ravel())


def test_functions_of_two_tensors(run):
    x, y, out = shuffled(2, 4), shuffled(2, 4)[::-1] * 3, np.zeros((4, 16), np.float32)
    run(pairs, (1,), x, y, out)
    want = [np.vstack([x, y]), np.hstack([x, y]), np.dstack([x, y]), np.dstack([x + y, abs(x - y)])]
    np.testing.assert_array_equal(out, [part.ravel() for part in want])


@triton.jit
def philox_block(out_ptr, seed, c0, c1, c2, c3):
    for i, word in enumerate(tl.philox(seed, c0, c1, c2, c3)):
        tl.store(out_ptr + i, word)


def test_philox_gives_the_known_answer(run):
    out = np.zeros(4, np.uint32)
    counters = map(np.uint32, (0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344))
    run(philox_block, (1,), out, np.uint64(0x299F31D0A4093822), *counters)
    assert out.tolist() == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]


@triton.jit
def random_numbers(uniform_ptr, normal_ptr):
    i = tl.arange(0, 4096)
    tl.store(uniform_ptr + i, tl.rand(7, i))
    tl.store(normal_ptr + i, tl.randn4x(7, i.to(tl.int64) << 32)[3])


@on_interpreter
def test_random_distributions(run):
    uniform, normal = np.zeros(4096, np.float32), np.zeros(4096, np.float32)
    run(random_numbers, (1,), uniform, normal)
    assert 0 <= uniform.min() < uniform.max() < 1
    np.testing.assert_allclose([uniform.mean(), normal.mean(), normal.std()], [0.5, 0, 1], atol=0.05)


@triton.jit
def windows(x_ptr, sums_ptr, copy_ptr, rows, columns):
    block = tl.make_block_ptr(x_ptr, (rows, columns), (columns, 1), (-1, 0), (4, 4), (1, 0))
    total = tl.zeros((4, 4), block.dtype.element_ty.scalar)
    for _ in range(0, columns, 4):
        total += tl.load(block, boundary_check=(0, 1))
        block = tl.advance(block, (0, 4))
    tl.store(tl.make_block_ptr(sums_ptr, 4, 1, 0, 4, 0), tl.sum(total, 1))
    source = tl.make_tensor_descriptor(x_ptr, [rows, columns], [columns, 1], [1, 8], padding_option="nan")
    copy = tl.make_tensor_descriptor(copy_ptr, [2, 7], [8, 1], [2, 8])
    copy.store([0, 0], source.gather(2 - 2 * tl.arange(0, 2), 4))
    copy.atomic_add([1, -6], tl.full([2, 8], 100, copy.dtype))


def test_block_pointers_and_descriptors(run):
    x, sums, copy = shuffled(3, 10), np.zeros(4, np.float32), np.full((2, 8), -1, np.float32)
    run(windows, (1,), x, sums, copy, 3, 10)
    assert sums.tolist() == [0, *x.sum(1)]
    x[0, 4:6] += 100
    np.testing.assert_array_equal(copy, [[*x[row, 4:], np.nan, -1] for row in (2, 0)])


@triton.jit
def choose_descriptor(x_ptr, out_ptr, size):
    source = tl.make_tensor_descriptor(x_ptr, [size], [1], [4])
    if tl.program_id(0) == 1:
        source = tl.make_tensor_descriptor(x_ptr + 1, [size - 1], [1], [4], padding_option="nan")
    for turn in range(size - 1):
        tl.store(out_ptr + 8 * tl.program_id(0) + 4 * turn + tl.arange(0, 4), source.load([0]))
        source = tl.make_tensor_descriptor(x_ptr, [1], [1], [4], padding_option="nan")


def test_descriptor_chosen_at_run_time_keeps_its_padding(run):
    out, nan = np.zeros((4, 4), np.float32), np.nan
    run(choose_descriptor, (2,), np.array([1, 2, 3], np.float32), out, 3)
    np.testing.assert_array_equal(out, [[1, 2, 3, 0], [1, nan, nan, nan], [2, 3, nan, nan], [1, nan, nan, nan]])


@triton.jit
def choose_order(x_ptr, out_ptr, turns):
    source = tl.make_block_ptr(x_ptr, (2, 2), (2, 1), (0, 0), (2, 2), (1, 0))
    for _ in range(turns):
        source = tl.make_block_ptr(x_ptr, (2, 2), (1, 2), (0, 0), (2, 2), (0, 1))
    tl.store(out_ptr + tl.arange(0, 4).reshape(2, 2), tl.load(source))


@pytest.mark.parametrize(("turns", "expected"), [(0, [0, 1, 2, 3]), (1, [0, 2, 1, 3])])
def test_block_pointers_of_different_orders_meet(run, turns, expected):
    out = np.zeros(4, np.int32)
    run(choose_order, (1,), np.arange(4, dtype=np.int32), out, turns)
    assert out.tolist() == expected


@triton.jit
def raise_to(x_ptr, floor_ptr):
    far = 2**33
    window = tl.make_tensor_descriptor(x_ptr - far, [far + 3], [1], [4])
    window.atomic_max([far], tl.load(floor_ptr + tl.arange(0, 4)))


@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.float32])
def test_descriptor_maximum_at_a_64_bit_offset(run, dtype):
    x, floor = np.array([[-5, 7, -1, 2], [3, -2, -4, 9]]).astype(dtype)
    x, expected = x.copy(), [*np.maximum(x, floor)[:3], x[3]]
    run(raise_to, (1,), x, floor.copy())
    assert x.tolist() == expected


@triton.jit
def atomics(low_ptr, high_ptr, flag_ptr, x_ptr):
    i = tl.arange(0, 4)
    x = tl.load(x_ptr + i)
    old = tl.atomic_min(low_ptr + i, x, mask=i < 3)
    (high_ptr + i).atomic_max(tl.where(i < 3, x, -0.5), sem="relaxed", scope="cta")
    tl.atomic_store(flag_ptr, tl.sum(tl.where(i < 3, old, 0)))
    tl.atomic_cas(flag_ptr + 1, 0, tl.atomic_load(flag_ptr) + tl.atomic_poll(flag_ptr, -1))


@on_interpreter
def test_atomics(run):
    start = np.array([-2, 3, -2, -2], np.float32)
    low, high, flags = start.copy(), start.copy(), np.zeros(2, np.int32)
    run(atomics, (1,), low, high, flags, np.array([-3, -1, 5, -9], np.float32))
    assert (low.tolist(), high.tolist(), flags.tolist()) == ([-3, -1, -2, -2], [-2, 3, 5, -0.5], [-1, 0])


@triton.jit
def library_calls(x_ptr, out_ptr):
    x = tl.load(x_ptr)
    table: tl.constexpr = {(tl.float32,): ("__nv_cbrtf", tl.float32)}
    results = (
        libdevice.pow(x, 2),
        libdevice.pow(x.to(tl.float64), 0.5),
        libdevice.isnan(x),
        libdevice.popc(x.to(tl.uint64) - 1),
        tl.extern_elementwise("", "", [x], table, is_pure=True),
        tl.math.fdiv(x, 3, ieee_rounding=True),
        *tl.swizzle2d(1, 2, 4, 4, 2),
    )
    for i, result in enumerate(results):
        tl.store(out_ptr + i, result)


@on_interpreter
def test_libdevice_overloads(run):
    out = np.zeros(8)
    run(library_calls, (1,), np.array([64], np.float32), out)
    np.testing.assert_allclose(out, [4096, 8, 0, 6, 4, 64 / 3, 0, 3], rtol=1e-6)


@triton.jit
def batched_dot(a_ptr, b_ptr, out_ptr):
    product = tl.dot(load_tile(a_ptr, (2, 2, 4, 8)), load_tile(b_ptr, (2, 2, 8, 2)))
    tl.store(out_ptr + tl.arange(0, 32), product.ravel())


@on_interpreter
def test_dot_with_two_batch_dimensions(run):
    a, b, out = shuffled(2, 2, 4, 8, dtype=np.int8), shuffled(2, 2, 8, 2, dtype=np.int8), np.zeros(32, np.int32)
    run(batched_dot, (1,), a, b, out)
    np.testing.assert_array_equal(out, (a.astype(np.int32) @ b).ravel())


@triton.jit
def call_libdevice(x_ptr, out_ptr, NAME: tl.constexpr, ARITY: tl.constexpr):
    i = tl.arange(0, 4)
    tl.store(out_ptr + i, getattr(libdevice, NAME)(*[tl.load(x_ptr + 4 * k + i) for k in range(ARITY)]))


@on_interpreter
@pytest.mark.parametrize(
    ("name", "dtype", "operands", "want"),
    [
        ("float2uint_ru", np.float32, [[1.25, -3, 1e10, np.nan]], [2, 0, 2**32 - 1, 0]),
        ("double2ll_rd", np.float64, [[1.75, -1.25, -1e30, 2.0**40]], [1, -2, -(2**63), 2**40]),
        (
            "int2float_rz",
            np.int32,
            [[2**24 + 3, -(2**24) - 3, 2**31 - 1, 5]],
            [2**24 + 2, -(2**24) - 2, 2**31 - 128, 5],
        ),
        ("ull2float_ru", np.uint64, [[2**24 + 1, 2**24 + 3, 0, 7]], [2**24 + 2, 2**24 + 4, 0, 7]),
        ("double2float_rd", np.float64, [[2.0**24 + 3, -(2.0**24) - 1, 0, 1]], [2**24 + 2, -(2**24) - 2, 0, 1]),
        ("double2hiint", np.float64, [[1, -2, 0, 2]], [0x3FF00000, -0x40000000, 0, 0x40000000]),
        ("hiloint2double", np.int32, [[0x43300000] * 4, [0, 1, -1, 2]], [2**52 + n for n in (0, 1, 2**32 - 1, 2)]),
        ("mulhi", np.int32, [[-1, 2**30, -(2**30), 3], [5, 8, -8, 3]], [-1, 2, 2, 0]),
        ("mul24", np.int32, [[2**24 + 3, -2, 0, 1], [5, 7, 1, 2**23]], [15, -14, 0, -(2**23)]),
        ("hadd", np.int32, [[2**31 - 1, -3, 1, 0], [2**31 - 1, 0, 2, 0]], [2**31 - 1, -2, 1, 0]),
        ("rhadd", np.int32, [[2**31 - 1, -3, 1, 0], [2**31 - 1, 0, 2, 0]], [2**31 - 1, -1, 2, 0]),
        ("sad", np.int32, [[1, 9, -4, 0], [4, 2, 4, 0], [10] * 4], [13, 17, 18, 10]),
        (
            "byte_perm",
            np.int32,
            [[0x33221100] * 4, [0x77665544] * 4, [0x0123, 0x7654, 0x40, 0]],
            [0x00112233, 0x77665544, 0x4400, 0],
        ),
        ("norm3d", np.float32, [[3, 0, 0, 0], [4, 3, 0, 0], [12, 4, 2, 0]], [13, 5, 2, 0]),
    ],
)
def test_libdevice_functions_made_of_plain_operations(run, name, dtype, operands, want):
    out = np.zeros(4, np.int64)
    run(call_libdevice, (1,), np.array(operands, dtype), out, NAME=name, ARITY=len(operands))
    assert out.tolist() == want
