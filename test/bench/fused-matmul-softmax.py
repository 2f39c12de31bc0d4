# RUN: env PYTHONPATH=%S/../../bench/cpu %python -B %s
"""The fused matmul-softmax runs as vector code, at a cost near that of RVV intrinsics."""

import shutil
import tempfile
from pathlib import Path

from riscv_report import check_against_interpreter, measure_kernel
from workloads import Workbench

NAME = "fused-matmul-softmax"
ROWS, COLUMNS = 256, 128
# What bench/cpu/run.py measures for this kernel's baseline.c at VLEN 256.
INTRINSICS_BEATS = 906_000

with tempfile.TemporaryDirectory() as folder:
    bench = Workbench(Path(shutil.which("tilewright")), Path(folder))
    check_against_interpreter(bench, NAME)
    execution, beats = measure_kernel(bench, NAME, 256)

mnemonics = {instruction.mnemonic for instruction in execution.instructions}
assert {"vfmacc.vf", "vfredmax.vs"} <= mnemonics, mnemonics

scalar = execution.scalar_float_instructions
assert scalar < ROWS * COLUMNS / 16, f"{scalar} scalar float operations"

assert not {"exp", "expf"} & execution.symbols
assert beats <= 2 * INTRINSICS_BEATS, f"{beats} beats"
