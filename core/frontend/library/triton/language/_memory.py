"""Loads and stores, through plain pointers or block pointers."""

import _native

from ._types import tensor


def _is_block_pointer(pointer, block_options, plain_options):
    if isinstance(pointer, tensor) or not hasattr(pointer, "_get_checked_axes"):
        if block_options:
            _native.fail("takes 'boundary_check' and 'padding_option' only with a block pointer")
        return False
    if any(option is not None for option in plain_options):
        _native.fail("takes no 'mask' or 'other' with a block pointer; use 'boundary_check'")
    return True


def load(
    pointer,
    mask=None,
    other=None,
    boundary_check=(),
    padding_option="",
    cache_modifier="",
    eviction_policy="",
    volatile=False,
):
    if _is_block_pointer(pointer, boundary_check or padding_option, (mask, other)):
        return pointer._load(boundary_check, padding_option, cache_modifier, eviction_policy, volatile)
    return _native.load(pointer, mask, other, cache_modifier, eviction_policy, volatile)


def store(pointer, value, mask=None, boundary_check=(), cache_modifier="", eviction_policy=""):
    if _is_block_pointer(pointer, boundary_check, (mask,)):
        pointer._store(value, boundary_check, cache_modifier, eviction_policy)
    else:
        _native.store(pointer, value, mask, cache_modifier, eviction_policy)
