"""Estimates cycles by replaying an execution in llvm-mca's model of the SpacemiT X60.

The model has latencies, dual issue, a slow divider and slow strided accesses, but no caches.
"""

import re
import subprocess

from execution import Execution, Instruction

MACHINE = ["-mcpu=spacemit-x60"]
X60_VLEN = 256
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
    # The model lacks the fences in the runner's set-up.
    options.append("-skip-unsupported-instructions=lack-sched")
    report = run_filter(
        ["llvm-mca-22", "-mtriple=riscv64", *MACHINE, *options],
        "\n".join(assembly[instruction] for instruction in sample),
    )
    (cycles,) = re.findall(r"Total Cycles:\s+(\d+)", report)
    return int(cycles) * len(stream) // len(sample)
