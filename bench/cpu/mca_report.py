"""Checks the cost model on whole kernels, by replaying what they executed in llvm-mca's model of the SpacemiT X60."""

import re
import subprocess
from statistics import geometric_mean

from execution import Execution, Instruction
from riscv_report import build_baseline, measure_baseline, measure_kernel, run_interpreter
from workloads import Workbench, get_folder

CORE = "spacemit-x60"
MACHINE = [f"-mcpu={CORE}"]
# A longer execution is sampled, as llvm-mca keeps every instruction in memory.
WINDOWS, WINDOW_LENGTH = 23, 2500


def run_filter(command: list[str], text: str) -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def disassemble(instructions: list[Instruction]) -> dict[Instruction, str]:
    encodings = (each.word.to_bytes(each.size, "little") for each in instructions)
    text = " ".join(hex(byte) for encoding in encodings for byte in encoding)
    listing = run_filter(["llvm-mc-22", "--disassemble", "-triple=riscv64", *MACHINE], text)
    lines = [line for line in listing.splitlines() if not line.lstrip().startswith(".")]
    return dict(zip(instructions, lines, strict=True))


def sample_windows(stream: list[Instruction]) -> list[Instruction]:
    """Evenly spaced stretches, each after the vsetvl that is in force when it starts."""
    if len(stream) <= WINDOWS * WINDOW_LENGTH:
        return stream
    sample = []
    for window in range(WINDOWS):
        start = window * len(stream) // WINDOWS
        earlier = (stream[index] for index in range(start - 1, -1, -1))
        if setting := next((each for each in earlier if each.mnemonic.startswith("vset")), None):
            sample.append(setting)
        sample += stream[start : start + WINDOW_LENGTH]
    return sample


def estimate_cycles(execution: Execution) -> int:
    stream = execution.instructions
    sample = sample_windows(stream)
    assembly = disassemble(list(set(sample)))
    options = ["-iterations=1", "-call-latency=1", "-all-views=false", "-summary-view"]
    # The model lacks fences.
    options.append("-skip-unsupported-instructions=lack-sched")
    report = run_filter(
        ["llvm-mca-22", "-mtriple=riscv64", *MACHINE, *options],
        "\n".join(assembly[instruction] for instruction in sample),
    )
    (cycles,) = re.findall(r"Total Cycles:\s+(\d+)", report)
    return int(cycles) * len(stream) // len(sample)


def report(bench: Workbench, names: list[str]) -> None:
    print("The cost model's X60 cycles over llvm-mca's, for the same executed instructions.\n")
    print("| kernel | Tilewright's code | intrinsics |")
    print("| --- | ---: | ---: |")
    ratios = []
    for name in names:
        ours = measure_kernel(bench, run_interpreter(bench, name), CORE)
        theirs = measure_baseline(bench, build_baseline(bench, name), CORE)
        row = [execution.cycles / estimate_cycles(execution) for execution in (ours, theirs)]
        print(f"| {get_folder(name).name} | {row[0]:.2f} | {row[1]:.2f} |", flush=True)
        ratios += row
    close = sum(abs(ratio - 1) <= 0.1 for ratio in ratios)
    print(f"\nGeometric mean {geometric_mean(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}.", end=" ")
    print(f"{close} of {len(ratios)} are within 10%.")
