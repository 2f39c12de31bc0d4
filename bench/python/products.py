"""Times single operators under `torch.compile(backend="tilewright")` on `host` against PyTorch's eager ones.

The two take turns in one process, and each time is that of the quickest call.
"""

import functools
import timeit
from collections.abc import Callable

import tilewright
import torch
from torch.nn.functional import conv2d, linear, scaled_dot_product_attention

ROUNDS = 20
Shape = tuple[int, ...]

padded = functools.partial(conv2d, padding=1)
causal = functools.partial(scaled_dot_product_attention, is_causal=True)
CASES: dict[str, tuple[Callable[..., torch.Tensor], list[Shape]]] = {
    "linear, 512 x 1024 by 1024 x 1024": (linear, [(512, 1024), (1024, 1024)]),
    "attention, causal, 8 heads of 512 x 64": (causal, [(1, 8, 512, 64)] * 3),
    "convolution, 3 x 3, 64 channels of 56 x 56": (padded, [(1, 64, 56, 56), (64, 64, 3, 3)]),
    "convolution, 3 x 3, 512 channels of 7 x 7": (padded, [(1, 512, 7, 7), (512, 512, 3, 3)]),
    "convolution, 7 x 7, stride 2, 3 to 64 channels of 224 x 224": (
        functools.partial(conv2d, stride=2, padding=3),
        [(1, 3, 224, 224), (64, 3, 7, 7)],
    ),
    "convolution, 3 x 3, depthwise, 144 channels of 56 x 56": (
        functools.partial(padded, groups=144),
        [(1, 144, 56, 56), (144, 1, 3, 3)],
    ),
}


def compare(name: str, function: Callable[..., torch.Tensor], shapes: list[Shape]) -> None:
    torch.compiler.reset()
    inputs = [torch.randn(shape) for shape in shapes]
    compiled = torch.compile(function, backend="tilewright", fullgraph=True)
    runs = [functools.partial(each, *inputs) for each in (compiled, function)]
    torch.testing.assert_close(runs[0](), runs[1](), rtol=1e-4, atol=1e-3)
    rounds = [[timeit.timeit(run, number=1) * 1000 for run in runs] for _ in range(ROUNDS)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"{name}: {ours:.2f} ms against eager's {theirs:.2f} ms, a speed of {theirs / ours:.2f}x")


if __name__ == "__main__":
    tilewright.use("host")
    print(f"fp32, {torch.get_num_threads()} threads")
    for case, (operator, operands) in CASES.items():
        compare(case, operator, operands)
