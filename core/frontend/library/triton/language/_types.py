"""Types, and the methods of tensors. The values themselves are native objects."""

import builtins

import _native
import triton.language as tl

void = _native.named_type("void")
int1 = _native.named_type("int1")
int8 = _native.named_type("int8")
int16 = _native.named_type("int16")
int32 = _native.named_type("int32")
int64 = _native.named_type("int64")
uint8 = _native.named_type("uint8")
uint16 = _native.named_type("uint16")
uint32 = _native.named_type("uint32")
uint64 = _native.named_type("uint64")
float8e4b15 = _native.named_type("fp8e4b15")
float8e4nv = _native.named_type("fp8e4nv")
float8e4b8 = _native.named_type("fp8e4b8")
float8e5 = _native.named_type("fp8e5")
float8e5b16 = _native.named_type("fp8e5b16")
float16 = _native.named_type("fp16")
bfloat16 = _native.named_type("bf16")
float32 = _native.named_type("fp32")
float64 = _native.named_type("fp64")
pi32_t = _native.pointer_type(int32)

_SIGNED = (int32, int64, int8, int16)
_UNSIGNED = (int1, uint32, uint64, uint8, uint16)
_FLOATS = (float32, float16, bfloat16, float64, float8e4nv, float8e4b8, float8e4b15, float8e5, float8e5b16)


class _Signedness:
    SIGNED, UNSIGNED = 0, 1


class _Kind:
    BOOLEAN, INTEGRAL, FLOATING = 0, 1, 2


class dtype:
    """`primitive_bitwidth`, `fp_mantissa_width`, `exponent_bias`, `scalar`, `element_ty` and `shape` are native."""

    SIGNEDNESS = _Signedness
    KIND = _Kind

    def __new__(cls, name):
        return _native.named_type(name)

    @property
    def name(self):
        return str(self)

    @property
    def itemsize(self):
        return self.primitive_bitwidth // 8

    @property
    def int_bitwidth(self):
        return self.primitive_bitwidth

    @property
    def int_signedness(self):
        return _Signedness.SIGNED if self.is_int_signed() else _Signedness.UNSIGNED

    def kind(self):
        if self.is_floating():
            return _Kind.FLOATING
        return _Kind.BOOLEAN if self.is_bool() else _Kind.INTEGRAL

    def is_floating(self):
        return self in _FLOATS

    def is_standard_floating(self):
        return self.is_floating() and self.primitive_bitwidth > 8

    def is_fp8(self):
        return self.is_floating() and self.primitive_bitwidth == 8

    def is_int_signed(self):
        return self in _SIGNED

    def is_int_unsigned(self):
        return self in _UNSIGNED

    def is_int(self):
        return self in _SIGNED or self in _UNSIGNED

    def is_bool(self):
        return self == int1

    def is_ptr(self):
        return isinstance(self, pointer_type)

    def is_block(self):
        return isinstance(self, block_type)

    def is_const(self):
        return False

    def get_int_max_value(self):
        return 2 ** (self.primitive_bitwidth - self.is_int_signed()) - 1

    def get_int_min_value(self):
        return -self.get_int_max_value() - 1 if self.is_int_signed() else 0

    def with_element_ty(self, element_ty):
        return block_type(element_ty, self.shape) if self.is_block() else element_ty

    def __getattr__(self, name):
        """`is_fp16`, `is_int32` and so on, one for each type."""
        for candidate in (*_FLOATS, *_SIGNED, *_UNSIGNED, void):
            if name == f"is_{candidate}":
                return lambda: self == candidate
        return None

    def __dir__(self):
        return ("primitive_bitwidth", "fp_mantissa_width", "exponent_bias", "scalar", "element_ty")


class pointer_type(dtype):
    def __new__(cls, element_ty, address_space=1, const=False):
        return _native.pointer_type(element_ty)


class block_type(dtype):
    def __new__(cls, element_ty, shape):
        return _native.block_type(element_ty, shape)

    @property
    def numel(self):
        count = 1
        for size in self.shape:
            count *= size
        return count

    def get_block_shapes(self):
        return self.shape


def get_int_dtype(bitwidth, signed):
    return int1 if bitwidth == 1 else dtype(f"{'int' if signed else 'uint'}{bitwidth}")


def str_to_ty(name, constexprs=None):
    return dtype(name)


class const:
    pass


class constexpr:
    """Every value but a tensor is known at compile time, so only host code can tell this from its value."""

    def __new__(cls, value):
        return _native.wrap_constant(value)

    def __instancecheck__(cls, value):
        if not _native.is_in_kernel():
            _native.refuse("outside a kernel, it is not known whether a value is a tl.constexpr")
        return not isinstance(value, (tensor, tuple))


class tuple:
    def __new__(cls, args, type=None):
        return (*args,)

    def __instancecheck__(cls, value):
        return isinstance(value, (builtins.tuple, list))


# The functions of `tl` that can be called on their first argument.
_METHODS = (
    *("abs", "ceil", "cos", "erf", "exp", "exp2", "floor", "log", "log2", "rsqrt"),
    *("sigmoid", "sin", "sqrt", "sqrt_rn", "cast", "cdiv", "expect_zero", "store"),
    *("broadcast_to", "expand_dims", "flip", "gather", "item", "permute", "ravel"),
    *("reshape", "split", "squeeze", "trans", "unsqueeze", "view", "histogram"),
    *("argmax", "argmin", "max", "min", "reduce", "reduce_or", "sum", "xor_sum"),
    *("associative_scan", "cumprod", "cumsum", "softmax", "sort", "topk"),
    *("atomic_add", "atomic_and", "atomic_cas", "atomic_load", "atomic_max"),
    *("atomic_min", "atomic_or", "atomic_poll", "atomic_store", "atomic_xchg", "atomic_xor"),
)


_TORCH_CASTS = {"float": "float32", "half": "float16", "int": "int32", "long": "int64"}


class tensor:
    """`dtype`, `shape` and `type` are native."""

    to = _native.cast

    @property
    def numel(self):
        return self.type.numel if self.shape else 1

    @property
    def T(self):
        if len(self.shape) != 2:
            raise AttributeError(f".T needs two dimensions, but got {self}; use tl.permute")
        return _native.permute(self, (1, 0))

    def logical_and(self, other):
        return self.to(int1) & _native.cast(other, int1)

    def logical_or(self, other):
        return self.to(int1) | _native.cast(other, int1)

    def __getattr__(self, name):
        if name in _TORCH_CASTS:
            raise AttributeError(f"a tensor has no method '{name}'; write .to(tl.{_TORCH_CASTS[name]})")
        if name not in _METHODS:
            return None
        return lambda *args, **kwargs: getattr(tl, name)(self, *args, **kwargs)

    def __dir__(self):
        return (*_METHODS, "dtype", "shape", "type")
