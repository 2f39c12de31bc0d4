"""Block pointers and tensor descriptors.

Both are windows on a strided array, and hold its base, sizes and strides as
scalars, which control flow can carry. Each access builds the `tt` block pointer
or descriptor from those.
"""

import _native
import triton.language as tl

from ._atomics import _SHORT_FLOATS, _WIDE_FLOATS, _WIDE_INTS, _get_element_type


def _as_list(values):
    return list(values) if isinstance(values, tl.tuple) else [values]


def _to_indices(name, values, rank):
    """One int64 scalar for each dimension."""
    values = [tl.to_tensor(value) for value in _as_list(values)]
    if len(values) != rank:
        _native.fail(f"needs {name} for each axis of a {rank}-D block, but got {len(values)}")
    for value in values:
        if not value.dtype.is_int() or value.numel != 1:
            _native.fail(f"needs integer scalars as {name}, but got {value}")
    return tuple(tl.item(value).to(tl.int64) for value in values)


class _Window:
    def __init__(self, base, shape, strides, block_shape):
        if not isinstance(base, tl.tensor) or not base.type.is_ptr():
            _native.fail(f"needs a single pointer as its base, but got {_native.describe(base)}")
        block_shape = _as_list(block_shape)
        if not block_shape:
            _native.fail("needs at least one dimension")
        self.base = base
        self.block_type = tl.block_type(base.dtype.element_ty, block_shape)
        self._sizes = _to_indices("sizes", shape, len(block_shape))
        self.strides = _to_indices("strides", strides, len(block_shape))

    @property
    def block_shape(self):
        return self.block_type.shape

    def _get_stored_type(self):
        """A block in the IR holds numbers, and memory holds a boolean as a byte."""
        element = self.block_type.element_ty
        if element.is_ptr():
            return tl.int64
        return tl.int8 if element == tl.int1 else element

    def _get_array(self):
        base = self.base.to(tl.pointer_type(self._get_stored_type()))
        return base, self._sizes, self.strides, self.block_shape

    def _to_stored(self, value, shape):
        if not isinstance(value, (tl.tensor, bool, int, float)):
            _native.fail(f"needs a tensor or a number for 'value', but got {_native.describe(value)}")
        value = tl.to_tensor(value).to(self.block_type.element_ty)
        return tl.broadcast_to(value.to(self._get_stored_type()), shape)

    def _to_stored_block(self, value):
        if isinstance(value, tl.tensor) and value.shape not in ((), self.block_shape):
            _native.fail(f"needs a value of the block's shape {list(self.block_shape)}, but got {value}")
        return self._to_stored(value, self.block_shape)

    def _is_nan_padding(self, option):
        if option not in (None, "", "zero", "nan"):
            _native.fail(f"got {option!r} where it takes 'zero' or 'nan'")
        if option == "nan" and not self.block_type.element_ty.is_floating():
            _native.fail(f"cannot pad {self.block_type.element_ty} with NaN")
        return option == "nan"


class _BlockPointerType:
    """Lets `pointer.dtype.element_ty` name the element type, as upstream's does."""

    def __init__(self, element_ty):
        self.element_ty = element_ty

    def is_ptr(self):
        return True


class block_pointer(_Window):
    @property
    def type(self):
        return _BlockPointerType(self.block_type)

    dtype = type

    def _get_checked_axes(self, boundary_check):
        checked_axes = [] if boundary_check is None else _as_list(boundary_check)
        for axis in checked_axes:
            if axis not in range(len(self.offsets)):
                _native.fail(f"cannot check the boundary of axis {axis} of a {len(self.offsets)}-D block")
        return checked_axes

    def _build(self):
        return _native.make_block_pointer(*self._get_array(), self.offsets)

    def _load(self, boundary_check, padding_option, *hints):
        axes = self._get_checked_axes(boundary_check)
        pads_with_nan = len(axes) > 0 and self._is_nan_padding(padding_option)
        return _native.load(self._build(), None, None, *hints, axes, pads_with_nan).to(self.block_type.element_ty)

    def _store(self, value, boundary_check, *hints):
        block = self._to_stored_block(value)
        _native.store(self._build(), block, None, *hints, self._get_checked_axes(boundary_check))

    def advance(self, offsets):
        steps = _to_indices("offsets", offsets, len(self.offsets))
        moved = block_pointer(self.base, self._sizes, self.strides, self.block_shape)
        moved.offsets = tuple(offset + step for offset, step in zip(self.offsets, steps))
        return moved

    def store(self, value, **options):
        tl.store(self, value, **options)


def make_block_ptr(base, shape, strides, offsets, block_shape, order):
    pointer = block_pointer(base, shape, strides, block_shape)
    rank = len(pointer.block_shape)
    if sorted(_as_list(order)) != list(range(rank)):
        _native.fail(f"needs each axis of a {rank}-D block once in 'order', but got {order}")
    pointer.offsets = _to_indices("offsets", offsets, rank)
    return pointer


def advance(base, offsets):
    if not isinstance(base, block_pointer):
        _native.fail(f"needs a block pointer, but got {_native.describe(base)}")
    return base.advance(offsets)


def _descriptor_atomic(kind, allowed):
    def update(self, offsets, value):
        _get_element_type(self.base, allowed)
        _native.reduce_descriptor(kind, self._build(), self._to_offsets(offsets), self._to_stored_block(value))

    return update


class tensor_descriptor(_Window):
    atomic_add = _descriptor_atomic("add", _WIDE_INTS + _WIDE_FLOATS + _SHORT_FLOATS)
    atomic_min = _descriptor_atomic("min", _WIDE_INTS + _WIDE_FLOATS)
    atomic_max = _descriptor_atomic("max", _WIDE_INTS + _WIDE_FLOATS)
    atomic_and = _descriptor_atomic("and", _WIDE_INTS)
    atomic_or = _descriptor_atomic("or", _WIDE_INTS)
    atomic_xor = _descriptor_atomic("xor", _WIDE_INTS)

    @property
    def dtype(self):
        return self.block_type.element_ty

    @property
    def shape(self):
        return tuple(size.to(tl.int32) for size in self._sizes)

    def _build(self, pads_with_nan=False):
        return _native.make_descriptor(*self._get_array(), pads_with_nan)

    def _to_offsets(self, offsets):
        return _to_indices("offsets", offsets, len(self.block_shape))

    def _to_rows(self, rows, column):
        if len(self.block_shape) != 2 or self.block_shape[0] != 1:
            _native.fail(f"needs a block of one row, but its shape is {list(self.block_shape)}")
        if len(rows.shape) != 1 or not rows.dtype.is_int():
            _native.fail(f"needs a 1-D tensor of row numbers, but got {rows}")
        return rows.to(tl.int64), self._to_offsets((0, column))[1]

    def _read(self, access, *place):
        # The padding is a run-time value, as control flow may choose between descriptors. Mostly this branch folds.
        block = access(self._build(True), *place) if self._pads_with_nan else access(self._build(False), *place)
        return block.to(self.dtype)

    def load(self, offsets):
        return self._read(_native.load_descriptor, self._to_offsets(offsets))

    def store(self, offsets, value):
        block = self._to_stored_block(value)
        _native.store_descriptor(self._build(), self._to_offsets(offsets), block)

    def gather(self, x_offsets, y_offset):
        return self._read(_native.gather_descriptor, *self._to_rows(x_offsets, y_offset))

    def scatter(self, value, x_offsets, y_offset):
        rows, column = self._to_rows(x_offsets, y_offset)
        block = self._to_stored(value, (rows.shape[0], self.block_shape[1]))
        _native.scatter_descriptor(self._build(), rows, column, block)


def make_tensor_descriptor(base, shape, strides, block_shape, padding_option="zero"):
    descriptor = tensor_descriptor(base, shape, strides, block_shape)
    descriptor._pads_with_nan = tl.to_tensor(descriptor._is_nan_padding(padding_option))
    return descriptor


def load_tensor_descriptor(desc, offsets):
    return desc.load(offsets)


def store_tensor_descriptor(desc, offsets, value):
    desc.store(offsets, value)
