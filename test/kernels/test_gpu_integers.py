"""Integer operations for which a GPU's code generator takes short cuts."""

import numpy as np
import pytest
import triton
import triton.language as tl

pytestmark = pytest.mark.targets("gfx942", "gfx1201", "sm_80", "sm_90")


@triton.jit
def divide_narrow(dividends, divisors, out, BITS: tl.constexpr):
    index = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    spare: tl.constexpr = dividends.dtype.element_ty.primitive_bitwidth - BITS
    dividend, divisor = tl.load(dividends + index) << spare >> spare, tl.load(divisors + index) << spare >> spare
    tl.store(out + 2 * index, dividend // divisor)
    tl.store(out + 2 * index + 1, dividend % divisor)


def check_division(run, dividends, divisors, bits):
    out = np.zeros((dividends.size, 2), dividends.dtype)
    run(divide_narrow, [dividends.size // 1024], dividends, divisors, out, BITS=bits)
    remainders = np.fmod(dividends, divisors)
    np.testing.assert_array_equal(out.T, [(dividends - remainders) // divisors, remainders])


@pytest.mark.parametrize(
    ("dtype", "bits", "largest"),
    [(np.uint32, 24, 2**24 - 1), (np.uint32, 23, 2**23 - 1), (np.int32, 24, 2**23 - 1), (np.int64, 24, 2**23 - 1)],
)
def test_dividends_that_just_fit_a_float(run, dtype, bits, largest):
    """One less than a multiple of the divisor is where a quotient in floats rounds up."""
    divisors = np.arange(1, 8193, dtype=dtype)
    check_division(run, largest // divisors * divisors - 1, divisors, bits)


@pytest.mark.parametrize("bits", [8, 16, 24, 32])
def test_the_least_narrow_integer_divided_by_minus_one(run, bits):
    check_division(run, np.full(1024, -(2 ** (bits - 1))), np.arange(-512, 512) % 256 - 128 | 1, bits)


@triton.jit
def load_by_bits(x, out, bits):
    index = tl.arange(0, 512)
    tl.store(out + index, tl.load(x + index, mask=(index < 32) & (bits >> index & 1 == 1), other=-1))


def test_a_shift_by_too_much_does_not_spoil_a_mask(run):
    out, index = np.zeros(512, np.int32), np.arange(512)
    run(load_by_bits, [1], np.arange(32, dtype=np.int32), out, 0x55555555, num_warps=1)
    np.testing.assert_array_equal(out, np.where((index < 32) & (index % 2 == 0), index, -1))


@triton.jit
def shift(x, counts, out):
    index = tl.arange(0, 256)
    value, count = tl.load(x + index), tl.load(counts + index)
    tl.store(out + index, value << count)
    tl.store(out + 256 + index, value >> count)


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.uint32, np.int64])
def test_a_shift_by_too_much_leaves_zero_or_the_sign(run, dtype):
    x, counts = (np.arange(256) * 77 - 9999).astype(dtype), (np.arange(256) // 2).astype(dtype)
    out = np.zeros((2, 256), dtype)
    run(shift, [1], x, counts, out)
    np.testing.assert_array_equal(out, [x << counts, x >> counts])


@triton.jit
def convert(x, out):
    index = tl.arange(0, 16)
    tl.store(out + index, tl.load(x + index).to(out.dtype.element_ty))


@pytest.mark.parametrize("source", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32, np.uint32, np.int64])
@np.errstate(over="ignore")
def test_a_float_out_of_range_saturates(run, source, dtype):
    sizes = np.array([0.9, 127.5, 300, 65504, 2.0**31, 2.0**32, 2.0**63, np.inf])
    x, out = np.concatenate([sizes, -sizes[:-1], [np.nan]]).astype(source), np.ones(16, dtype)
    run(convert, [1], x, out)
    limits = np.iinfo(dtype)
    assert out.tolist() == [*(int(min(max(value, limits.min), limits.max)) for value in x[:-1].tolist()), 0]


@pytest.mark.parametrize("source", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_only_a_negative_float_wraps_in_a_narrow_unsigned_type(run, source, dtype):
    top = np.iinfo(dtype).max
    cases = {
        -0.9: 0,
        -1: top,
        -127.5: top - 126,
        -1024: -1024 & top,
        -np.inf: 0,
        np.nan: 0,
        300: min(300, top),
        np.inf: top,
    }
    out = np.ones(16, dtype)
    run(convert, [1], np.array([*cases] * 2, source), out)
    assert out.tolist() == [*cases.values()] * 2


@triton.jit
def convert_known_floats(x_ptr, out_ptr, n):
    i = tl.arange(0, 256)
    x = tl.load(x_ptr + i)
    tl.store(out_ptr + i, x.to(tl.float32).to(tl.uint32))
    tl.store(out_ptr + 256 + i, x.to(tl.float16).to(tl.uint8))
    tl.store(out_ptr + 512 + i, tl.where(x < n, -1e20, 1e20).to(tl.int32))
    tl.store(out_ptr + 768 + i, (n - 1.5).to(tl.uint32))


def test_a_float_saturates_wherever_it_comes_from(run):
    x, out = np.arange(-128, 128, dtype=np.int8), np.ones((4, 256), np.int32)
    run(convert_known_floats, [1], x, out, 0)
    np.testing.assert_array_equal(out, [x.clip(0), x.view(np.uint8), np.where(x < 0, -(2**31), 2**31 - 1), 0 * x])
