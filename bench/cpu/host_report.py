"""Times kernels on this machine against NumPy's OpenBLAS and PyTorch's eager operators."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import torch
from host_kernel import Argument, Array, HostRuntime
from threadpoolctl import threadpool_info, threadpool_limits
from workloads import Workbench, read_launch

THREAD_COUNTS = (1, 2)
ROUNDS, SECONDS_PER_ROUND = 5, 0.15

Tile = dict[str, int]


@dataclass
class Problem:
    size: str
    arguments: list[Argument]
    output: Array
    # Each candidate's constants and grid.
    tiles: list[tuple[Tile, list[int]]]
    rival_name: str
    rival: Callable[[], object]


def random_array(*shape: int) -> Array:
    """Allocated by PyTorch, which aligns it to a cache line."""
    array: Array = torch.randn(shape).numpy()
    return array


def gemm() -> Problem:
    size = 1024
    a, b, c, rival_c = (random_array(size, size) for _ in range(4))
    tiles = [
        ({"BLOCK_M": m, "BLOCK_N": n, "BLOCK_K": 64}, [size // m, size // n])
        for m, n in product((128, 256, 512), (64, 128, 256))
    ]
    rival = partial(np.matmul, a, b, out=rival_c)
    return Problem("1024^3", [a, b, c, size, size, size], c, tiles, "OpenBLAS", rival)


def softmax() -> Problem:
    rows, columns = 1024, 1000
    x, y = random_array(rows, columns), random_array(rows, columns)
    rival = partial(torch.softmax, torch.from_numpy(x), 1)
    tiles = [({"BLOCK": 1024}, [rows])]
    return Problem(f"{rows} x {columns}", [x, y, columns], y, tiles, "PyTorch", rival)


def layernorm() -> Problem:
    rows, columns, epsilon = 1024, 768, 1e-5
    x, y = random_array(rows, columns), random_array(rows, columns)
    weight, bias = random_array(columns), random_array(columns)
    x_tensor, *affine = map(torch.from_numpy, (x, weight, bias))
    rival = partial(torch.nn.functional.layer_norm, x_tensor, (columns,), *affine, epsilon)
    arguments: list[Argument] = [x, weight, bias, y, columns, epsilon]
    return Problem(f"{rows} x {columns}", arguments, y, [({"BLOCK": 1024}, [rows])], "PyTorch", rival)


def matmul_softmax() -> Problem:
    m, n, k = 4096, 128, 128
    a, b, c = random_array(m, k), random_array(k, n), random_array(m, n)
    left, right = torch.from_numpy(a), torch.from_numpy(b)
    tiles = [
        ({"BLOCK_M": rows, "BLOCK_N": n, "BLOCK_K": depth}, [m // rows])
        for rows, depth in product((16, 32, 64), (32, 128))
    ]

    def rival() -> object:
        return torch.softmax(left @ right, 1)

    return Problem(f"{m} x {n} x {k}", [a, b, c, m, n, k], c, tiles, "PyTorch", rival)


PROBLEMS = {
    "gemm-fp32": gemm,
    "softmax": softmax,
    "layernorm": layernorm,
    "fused-matmul-softmax": matmul_softmax,
}


def fastest_call(function: Callable[[], object]) -> float:
    times, deadline = [], time.perf_counter() + SECONDS_PER_ROUND
    while (start := time.perf_counter()) < deadline:
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def race(ours: Callable[[], object], rival: Callable[[], object]) -> tuple[float, float]:
    """The best time of each, in alternating rounds, so that both meet the same noise."""
    our_times, rival_times = [], []
    for _ in range(ROUNDS):
        our_times.append(fastest_call(ours))
        rival_times.append(fastest_call(rival))
        time.sleep(0.2)  # The rival's threads spin for a while after its last call.
    return min(our_times), min(rival_times)


def report_problem(runtime: HostRuntime, name: str) -> None:
    problem = PROBLEMS[name]()
    candidates = [
        (tile, runtime.bind(read_launch(name) | {"constants": tile}, grid, problem.arguments))
        for tile, grid in problem.tiles
    ]
    for threads in THREAD_COUNTS:
        torch.set_num_threads(threads)
        with runtime.pool(threads) as pool, threadpool_limits(threads):
            tile, run = min(candidates, key=lambda each: fastest_call(partial(each[1], pool)))
            problem.output.fill(np.nan)
            ours, theirs = race(partial(run, pool), problem.rival)
            np.testing.assert_allclose(problem.output, np.asarray(problem.rival()), 1e-3, 1e-3)
        shape = " x ".join(map(str, tile.values()))
        print(
            f"| {name} | {problem.size} | {threads} | {shape} | {ours * 1e3:.3f} "
            f"| {problem.rival_name} {theirs * 1e3:.3f} | {theirs / ours:.2f}x |",
            flush=True,
        )


def report(bench: Workbench, names: list[str]) -> None:
    found = [pool for pool in threadpool_info() if pool["internal_api"] == "openblas"]
    if not found:
        raise SystemExit("this NumPy does not use OpenBLAS; install the wheel from PyPI")
    openblas = f"OpenBLAS {found[0]['version']} with its {found[0]['architecture']} kernels"
    print(f"Timed on this machine. {openblas}, PyTorch {torch.__version__}.\n")
    print("| kernel | size | threads | best tile | ms | rival, ms | speed |")
    print("| --- | --- | ---: | --- | ---: | ---: | ---: |")
    runtime = HostRuntime(bench)
    for name in PROBLEMS:
        if name in names:
            report_problem(runtime, name)
