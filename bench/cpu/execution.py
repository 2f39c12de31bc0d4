"""Records the instructions that a single-threaded program executes under QEMU, and their cost."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from workloads import Workbench

VLENS = {"spacemit-x60": 256, "spacemit-x100": 256, "spacemit-a100": 1024}


class Instruction(NamedTuple):
    word: int
    mnemonic: str
    cycles: float  # For which it occupies its unit.

    @property
    def size(self) -> int:
        is_compressed = self.word & 0b11 != 0b11
        return 2 if is_compressed else 4


@dataclass
class Execution:
    blocks: list[list[Instruction]]
    order: list[int]  # Indices into the blocks, as they ran.
    symbols: set[str]
    cycles: float
    scalar_float_instructions: int

    @property
    def instructions(self) -> list[Instruction]:
        return [instruction for index in self.order for instruction in self.blocks[index]]


def record(bench: Workbench, command: Sequence[str | Path], core: str, only: str) -> Execution:
    """Runs `command`, which must succeed and start QEMU with the environment that it is given.

    Only the functions whose names start with `only` count, with their callees. The cost model is the compiler's own.
    """
    log = bench.folder / "qemu.log"
    logging = {"QEMU_LOG": "in_asm,exec,nochain", "QEMU_LOG_FILENAME": str(log)}
    subprocess.run(command, env=os.environ | logging, capture_output=True, text=True, check=True)
    return read_log(bench, log, core, only)


def read_log(bench: Workbench, log: Path, core: str, only: str) -> Execution:
    """Applies the cost model to a log of QEMU, and deletes the log."""
    cost = [str(bench.tool.with_name("tilewright-riscv-cost")), str(log), f"--cpu={core}", f"--only={only}"]
    report = json.loads(subprocess.run(cost, capture_output=True, text=True, check=True).stdout)
    log.unlink()
    return Execution(
        blocks=[[Instruction(*each) for each in block["instructions"]] for block in report["blocks"]],
        order=report["order"],
        symbols={report["blocks"][index]["symbol"] for index in set(report["order"])},
        cycles=report["cycles"],
        scalar_float_instructions=report["scalar_float"],
    )
