"""Times a cached launch from Python with Tilewright and with upstream Triton, on this machine's GPU.

Give the GPU's target. The two take turns in one process, and each figure is the median of its rounds.
"""

import statistics
import sys
import time

import tilewright
import torch
import triton
import triton.language as tl

LAUNCHES, ROUNDS = 300, 200


@triton.jit
def few(x, n, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    tl.store(x + at, 1.0, mask=at < n)


@triton.jit
def many(a, b, c, d, e, f, m, n, k, sa, sb, sc, sd, se, sf, scale, BLOCK: tl.constexpr, EVEN: tl.constexpr):
    total = tl.load(b + sb) + tl.load(c + sc) + tl.load(d + sd) + tl.load(e + se) + tl.load(f + sf)
    tl.store(a + sa, total * scale + m + n + k)


def prepare_launches():
    """With the active driver. Each side has kernels of its own, and upstream's are set up before Tilewright starts."""
    small, large = triton.jit(few.fn), triton.jit(many.fn)
    x = torch.zeros(256, device="cuda")
    arguments = (*[x] * 6, 64, 64, 64, *[16] * 6, 0.5)
    small[(1,)](x, 200, BLOCK=256)
    compiled = large[(1,)](*arguments, BLOCK=64, EVEN=True)[(1, 1, 1)]
    return triton.runtime.driver.active, {
        "3 arguments": lambda: small[(1,)](x, 200, BLOCK=256),
        "18 arguments": lambda: large[(1,)](*arguments, BLOCK=64, EVEN=True),
        "18 arguments, from the compiled kernel": lambda: compiled(*arguments, 64, True),
    }


def time_launch(side, case):
    driver, launches = side
    triton.runtime.driver.set_active(driver)
    launch = launches[case]
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(LAUNCHES):
        launch()
    return (time.perf_counter() - start) / LAUNCHES * 1e6


def main(target):
    upstream = prepare_launches()
    tilewright.use(target)
    ours = prepare_launches()
    assert type(ours[0]) is not type(upstream[0]), "unset TILEWRIGHT_TARGET"
    for case in ours[1]:
        rounds = [(time_launch(ours, case), time_launch(upstream, case)) for _ in range(ROUNDS)]
        our_time, their_time = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{case}: {our_time:.1f} us against upstream's {their_time:.1f} us, a ratio of {our_time / their_time:.2f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
