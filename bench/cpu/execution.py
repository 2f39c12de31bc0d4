"""Records the instructions that a single-threaded program executes under QEMU, and their cost."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from workloads import Workbench


class Instruction(NamedTuple):
    word: int
    mnemonic: str

    @property
    def size(self) -> int:
        is_compressed = self.word & 0b11 != 0b11
        return 2 if is_compressed else 4


@dataclass
class Execution:
    instructions: list[Instruction]  # In the order in which they ran.
    symbols: set[str]
    beats: int
    scalar_float_instructions: int


def record(bench: Workbench, command: Sequence[str | Path], vlen: int, only: str = "") -> Execution:
    """Runs `command`, which must succeed and start QEMU with the environment that it is given.

    Only the functions whose names start with `only` count. The cost model is the compiler's own.
    """
    log = bench.folder / "qemu.log"
    logging = {"QEMU_LOG": "in_asm,exec,nochain", "QEMU_LOG_FILENAME": str(log)}
    subprocess.run(command, env=os.environ | logging, capture_output=True, check=True)
    cost = [str(bench.tool.with_name("tilewright-riscv-cost")), str(log), f"--vlen={vlen}", f"--only={only}"]
    report = json.loads(subprocess.run(cost, capture_output=True, check=True).stdout)
    log.unlink()
    blocks = [[Instruction(*each) for each in block["instructions"]] for block in report["blocks"]]
    return Execution(
        instructions=[instruction for index in report["order"] for instruction in blocks[index]],
        symbols={report["blocks"][index]["symbol"] for index in set(report["order"])},
        beats=report["beats"],
        scalar_float_instructions=report["scalar_float"],
    )
