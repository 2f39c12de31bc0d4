"""Bitonic sorting networks.

The helpers work on a flat tensor of integers that holds rows of `length` elements one after another.
"""

import _native
import _target
import triton.language as tl

from ._shapes import wrap_axis


def _exchange(flat, distance, descends):
    """Orders each pair of elements that are `distance` apart."""
    pairs = tl.reshape(flat, flat.numel // (2 * distance), 2, distance)
    # The xor of a pair turns either element into the other.
    partner = tl.ravel(pairs ^ tl.xor_sum(pairs, 1, keep_dims=True))
    is_second = (tl.arange(0, flat.numel) & distance) != 0
    swaps = tl.where(is_second ^ descends, flat < partner, partner < flat)
    return tl.where(swaps, partner, flat)


def _merge_in_place(flat, run, descends):
    """Each step has its own distance, which a GPU turns into a shuffle of its own."""
    distance = run // 2
    while distance:
        flat = _exchange(flat, distance, descends)
        distance //= 2
    return flat


def _merge_by_shuffles(flat, run, descends):
    """Each step compares the two halves of the tensor, and interleaves the results.

    The steps are all alike, so they make one small loop, with long contiguous accesses. With the runs as the columns of
    a matrix, each step brings the next pairs to the two halves, and the last one leaves the runs as rows again.
    """
    # The complement sorts the other way round.
    flat = tl.where(descends, ~flat, flat)
    flat = tl.ravel(tl.trans(tl.reshape(flat, flat.numel // run, run)))
    for _ in tl.range(run.bit_length() - 1):
        first, second = tl.split(tl.trans(tl.reshape(flat, 2, flat.numel // 2)))
        flat = tl.interleave(tl.minimum(first, second), tl.maximum(first, second))
    return tl.where(descends, ~flat, flat)


def _merge(flat, run, length, descending):
    """Sorts bitonic runs. Those shorter than a row alternate in direction."""
    descends = bool(descending) if run == length else (tl.arange(0, flat.numel) & run) != 0
    merge = _merge_by_shuffles if _target.backend == "cpu" else _merge_in_place
    return merge(flat, run, descends)


def _keep_better_half(flat, run, descending):
    """Two runs of opposite direction give a bitonic one with their best elements."""
    pairs = tl.reshape(flat, flat.numel // (2 * run), 2, run)
    best = tl.max(pairs, 1) if descending else tl.min(pairs, 1)
    return tl.ravel(best.to(flat.dtype))


def _select(flat, length, k, descending):
    """The first `k` elements of each row in sorted order."""
    run = 2
    while run <= k:
        flat = _merge(flat, run, length, descending)
        run *= 2
    while length > k:
        length //= 2
        flat = _merge(_keep_better_half(flat, k, descending), k, length, descending)
    return flat


def _flip_negatives(bits):
    """Takes the bits of floats to integers in the same order, and back."""
    width = bits.dtype.primitive_bitwidth
    return bits ^ ((bits >> (width - 1)) & (2 ** (width - 1) - 1))


def _on_integers(flat, transform):
    if not flat.dtype.is_floating():
        return transform(flat)
    bits = flat.to(tl.get_int_dtype(flat.dtype.primitive_bitwidth, True), bitcast=True)
    # The NaNs that are negative wrap around to the top, since targets differ in the sign of a computed NaN.
    nans = 2**flat.dtype.fp_mantissa_width - 1 if flat.dtype.primitive_bitwidth > 8 else 0
    return _flip_negatives(transform(_flip_negatives(bits) - nans) + nans).to(flat.dtype, bitcast=True)


def _along_rows(x, dim, transform):
    rank = len(x.shape)
    dim = wrap_axis(-1 if dim is None else dim, rank)
    order = list(range(rank))
    order[dim], order[-1] = order[-1], order[dim]
    rows = tl.permute(x, order)
    *outer, length = rows.shape
    flat = _on_integers(tl.ravel(rows), lambda flat: transform(flat, length))
    return tl.permute(tl.reshape(flat, *outer, flat.numel * length // x.numel), order)


def sort(x, dim=None, descending=False):
    return _along_rows(x, dim, lambda flat, length: _select(flat, length, length, descending))


def bitonic_merge(x, dim=None, descending=False):
    return _along_rows(x, dim, lambda flat, length: _merge(flat, length, length, descending))


def topk(x, k, dim=None, descending=True):
    def select(flat, length):
        if not isinstance(k, int) or not 0 < k <= length or k & (k - 1):
            _native.fail(f"needs a power of two up to {length} for 'k', but got {_native.describe(k)}")
        return _select(flat, length, k, descending)

    return _along_rows(x, dim, select)
