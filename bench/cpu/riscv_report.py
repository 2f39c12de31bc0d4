"""Compiled kernels against RVV intrinsics, in modelled cycles."""

import subprocess
from pathlib import Path
from statistics import geometric_mean

from execution import VLENS, Execution, record
from workloads import BENCH, CLANG, Launch, Workbench, get_folder, read_launch

BASELINE_FLAGS = [
    "--target=riscv64-linux-gnu",
    "-march=rv64gcv_zfh_zvfh_zba_zbb",
    "-O3",
    "-fno-math-errno",
    "-fno-builtin-memset",
    "-static",
    "-fuse-ld=lld",
]
# The baselines do not use these extensions of K3's cores, so neither do the kernels.
SAME_EXTENSIONS = "--features=-zvbb,-zvfbfwma,-zvfbfmin,-zfbfmin"
TOLERANCES = {"*fp64": 1e-4, "*fp32": 1e-4, "*fp16": 2e-3, "*bf16": 2e-2}


def run(command: list[str]) -> None:
    subprocess.run(command, check=True, capture_output=True, text=True)


def run_interpreter(bench: Workbench, name: str) -> Launch:
    """The kernel's launch, expecting the interpreter's results: a cost counts only if the values are right."""
    launch, results = read_launch(name), bench.folder / "expected"
    run(bench.command("run", launch, "--target=interpreter", f"--out={results}"))
    for argument in launch["args"]:
        if "shape" not in argument:
            continue
        path = results / f"{argument['name']}.npy"
        argument["expect"] = str(path)
        if tolerance := TOLERANCES.get(argument["type"]):
            argument.setdefault("rtol", tolerance)
            argument.setdefault("atol", tolerance)
    return launch


def measure_kernel(bench: Workbench, launch: Launch, core: str) -> Execution:
    flags = ["--target=riscv64-rvv", f"--cpu={core}", SAME_EXTENSIONS, "--threads=1"]
    return record(bench, bench.command("run", launch, *flags), core, only=f"{launch['kernel']}.entry")


def build_baseline(bench: Workbench, name: str) -> Path:
    folder, program = get_folder(name), bench.folder / "baseline"
    includes = [f"-I{each}" for each in (folder.parent, BENCH, BENCH / "inference")]
    run([CLANG, *BASELINE_FLAGS, *includes, str(folder / "baseline.c"), "-lm", f"-o{program}"])
    return program


def measure_baseline(bench: Workbench, program: Path, core: str) -> Execution:
    command = ["qemu-riscv64", "-cpu", f"rv64,v=true,vext_spec=v1.0,Zfh=true,vlen={VLENS[core]}", str(program)]
    run(command)  # With no argument, it checks its intrinsics against its plain loops.
    return record(bench, [*command, "rvv"], core, only="rvv_")


def report_set(bench: Workbench, title: str, names: list[str]) -> None:
    print(f"\n| {title} | {' | '.join(f'{core}, VLEN {VLENS[core]}' for core in bench.cores)} |")
    print("| --- |" + " ---: |" * len(bench.cores))
    ratios: dict[str, list[float]] = {core: [] for core in bench.cores}
    for name in names:
        launch, program, cells = run_interpreter(bench, name), build_baseline(bench, name), []
        for core in bench.cores:
            cycles = measure_kernel(bench, launch, core).cycles
            ratios[core].append(cycles / measure_baseline(bench, program, core).cycles)
            cells.append(f"{cycles / 1000:,.1f} ({ratios[core][-1]:.2f}x)")
        print(f"| {get_folder(name).name} | {' | '.join(cells)} |", flush=True)
    print(f"| geometric mean | {' | '.join(f'{geometric_mean(each):.2f}x' for each in ratios.values())} |")


def report(bench: Workbench, names: list[str]) -> None:
    print("Thousands of cycles, and the ratio to intrinsics. Emulated and modelled, not timed.")
    sets: dict[Path, list[str]] = {}
    for name in names:
        sets.setdefault(get_folder(name).parent, []).append(name)
    for folder, members in sets.items():
        report_set(bench, folder.name, members)
