"""A host descriptor is passed as its base, shape and strides.

Its type tells neither its padding nor its rounding, so a kernel is specialized for them.
"""

from collections.abc import Iterator
from typing import Any

from triton.tools.tensor_descriptor import TensorDescriptor

from .parameter import Parameter

# By their letters in the specialization.
ATTRIBUTES = {"N": "tt.pads_with_nan", "T": "tt.rounds_to_tf32"}


def describe(name: str, kind: str) -> Iterator[Parameter]:
    """`kind` starts like "tensordesc<fp16[16, 32]"."""
    element, _, block = kind.partition("<")[2].partition("]")[0].partition("[")
    axes = range(block.count(",") + 1)
    yield Parameter(name, f"*{element}")
    yield from (Parameter(f"{name}.shape[{axis}]", "i32") for axis in axes)
    yield from (Parameter(f"{name}.strides[{axis}]", "i64") for axis in axes)


def flatten(descriptor: Any) -> list[Any]:
    return [descriptor.base, *descriptor.shape, *descriptor.strides]


def get_key(descriptor: Any) -> str:
    rounds = getattr(descriptor, "round_f32_to_tf32", False)
    return ("N" if descriptor.padding == "nan" else "") + ("T" if rounds else "")


def add_keys(value: Any, key: Any) -> Any:
    """`key` is what Triton made of `value`: for a tuple, a tuple."""
    if isinstance(value, tuple) and isinstance(key, tuple):
        return getattr(key, "_make", tuple)(map(add_keys, value, key))
    return get_key(value) if isinstance(value, TensorDescriptor) else key


def find(values: Any, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Any]]:
    for index, value in enumerate(values):
        if isinstance(value, tuple):
            yield from find(value, (*path, index))
        elif isinstance(value, TensorDescriptor):
            yield (*path, index), value


def check(args: Any, attributes: dict[tuple[int, ...], list[Any]]) -> None:
    """A program that launches a compiled kernel itself skips the specialization."""
    for path, descriptor in find(args):
        compiled = {name for name, _ in attributes.get(path, ())} & {*ATTRIBUTES.values()}
        if compiled != {ATTRIBUTES[letter] for letter in get_key(descriptor)}:
            raise ValueError(f"the kernel was compiled for other padding or rounding than argument {path[0] + 1} has")
