"""Compiled kernels against RVV intrinsics, in beats and in modelled cycles."""

import subprocess
from pathlib import Path
from statistics import geometric_mean

from cycles import X60_VLEN, estimate_cycles
from execution import Execution, record
from workloads import CLANG, KERNELS, Launch, Workbench, read_launch

BASELINE_FLAGS = [
    "--target=riscv64-linux-gnu",
    "-march=rv64gcv",
    "-O3",
    "-fno-math-errno",
    "-fno-builtin-memset",
    "-static",
    "-fuse-ld=lld",
]


def record_launch(bench: Workbench, launch: Launch, vlen: int) -> Execution:
    flags = ["--target=riscv64-rvv", f"--vlen={vlen}", "--threads=1"]
    return record(bench, bench.command("run", launch, *flags), vlen)


def measure_kernel(bench: Workbench, name: str, vlen: int) -> tuple[Execution, int]:
    """The execution, and its beats beyond those of the runner with an empty grid."""
    launch = read_launch(name)
    execution = record_launch(bench, launch, vlen)
    idle = record_launch(bench, launch | {"grid": [0]}, vlen)
    return execution, execution.beats - idle.beats


def build_baseline(bench: Workbench, name: str) -> Path:
    program, source = bench.folder / name, KERNELS / name / "baseline.c"
    command = [CLANG, *BASELINE_FLAGS, f"-I{KERNELS}", str(source), "-lm", f"-o{program}"]
    subprocess.run(command, check=True)
    return program


def record_baseline(bench: Workbench, program: Path, vlen: int) -> Execution:
    cpu = f"rv64,v=true,vext_spec=v1.0,vlen={vlen}"
    return record(bench, ["qemu-riscv64", "-cpu", cpu, program, "rvv"], vlen, only="rvv_")


def check_against_interpreter(bench: Workbench, name: str) -> None:
    """A kernel's cost counts only if its results are right."""
    launch, expected = read_launch(name), bench.folder / "expected"
    run = bench.command("run", launch, "--target=interpreter", f"--out={expected}")
    subprocess.run(run, check=True, capture_output=True)
    for argument in launch["args"]:
        if "shape" in argument:
            argument |= {"expect": str(expected / f"{argument['name']}.npy")}
            if "fp" in argument["type"]:
                argument |= {"rtol": 1e-4, "atol": 1e-4}
    run = bench.command("run", launch, "--target=riscv64-rvv")
    subprocess.run(run, check=True, capture_output=True)


def measure_row(bench: Workbench, name: str) -> list[tuple[int, int]]:
    """Ours and the baseline's: beats at VLEN 128, beats at VLEN 256, and cycles."""
    program, row = build_baseline(bench, name), []
    for vlen in (128, X60_VLEN):
        execution, beats = measure_kernel(bench, name, vlen)
        baseline = record_baseline(bench, program, vlen)
        row.append((beats, baseline.beats))
    return [*row, (estimate_cycles(execution), estimate_cycles(baseline))]


def report(bench: Workbench, names: list[str]) -> None:
    print("Thousands, and the ratio to intrinsics. Emulated and modelled, not timed.\n")
    print("| kernel | beats, VLEN 128 | beats, VLEN 256 | X60 cycles |")
    print("| --- | ---: | ---: | ---: |")
    rows = []
    for name in names:
        check_against_interpreter(bench, name)
        rows.append(measure_row(bench, name))
        cells = (f"{ours / 1000:,.0f} ({ours / theirs:.2f}x)" for ours, theirs in rows[-1])
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    columns = zip(*rows, strict=True)
    means = (geometric_mean(ours / theirs for ours, theirs in column) for column in columns)
    print(f"| geometric mean | {' | '.join(f'{mean:.2f}x' for mean in means)} |")
