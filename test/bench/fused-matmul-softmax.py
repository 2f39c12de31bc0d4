# RUN: env PYTHONPATH=%S/../../bench/cpu %python -B %s
"""The fused matmul-softmax runs as vector code, at a cost near that of RVV intrinsics."""

import shutil
import tempfile
from pathlib import Path

from riscv_report import measure_kernel, run_interpreter
from workloads import Workbench

NAME = "fused-matmul-softmax"
ROWS, COLUMNS = 256, 128
# What bench/cpu/run.py measures for this kernel's baseline.c on the X60.
INTRINSICS_CYCLES = 857_000

with tempfile.TemporaryDirectory() as folder:
    bench = Workbench(Path(shutil.which("tilewright")), Path(folder))
    execution = measure_kernel(bench, run_interpreter(bench, NAME), "spacemit-x60")

mnemonics = {instruction.mnemonic for instruction in execution.instructions}
assert {"vfmacc.vf", "vfredmax.vs"} <= mnemonics, mnemonics

scalar = execution.scalar_float_instructions
assert scalar < ROWS * COLUMNS / 16, f"{scalar} scalar float operations"

assert not {"exp", "expf"} & execution.symbols
assert execution.cycles <= 2 * INTRINSICS_CYCLES, f"{execution.cycles} cycles"
