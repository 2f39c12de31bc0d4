#!/usr/bin/env python3
"""Check the RISC-V cost model against every vector instruction that rvv-bench has measured on its cores."""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from execution import VLENS, read_log
from workloads import PROJECT, Workbench

# The tables for vl = VLMAX. A gap in the first is filled from the second.
TABLES = ("tblMaa", "tblMau")
ASSEMBLER = ["llvm-mc-22", "-triple=riscv64", "-mattr=+v,+zvbb,+zvbc,+zvkg,+zvfh", "-show-encoding"]

# The cycles for each vtype, such as e32m2, and each instruction.
Measurements = dict[str, dict[str, float]]


def read_measurements(page: str) -> Measurements:
    measurements: Measurements = {}
    for name in TABLES:
        table = page.split(f'id="{name}"')[1].split("</table>")[0]
        header, *rows = (re.findall(r"<t[hd]>(.*?)</t[hd]>", row) for row in re.findall(r"<tr>(.*?)</tr>", table))
        for instruction, *cells in rows:
            for vtype, cell in zip(header[1:], cells, strict=True):
                if cell and instruction.startswith("v"):
                    measurements.setdefault(vtype, {}).setdefault(instruction, float(cell))
    return measurements


def assemble(lines: list[str]) -> list[str]:
    """Each instruction's word, in hexadecimal."""
    source = re.sub(r"/\*.*?\*/", "", "\n".join(lines))
    listing = subprocess.run(ASSEMBLER, input=source, capture_output=True, text=True, check=True).stdout
    return ["".join(reversed(re.findall(r"0x(..)", each))) for each in re.findall(r"encoding: \[(.*)\]", listing)]


def model_cycles(bench: Workbench, core: str, vtype: str, instructions: list[str]) -> list[float]:
    setup, *words = assemble([f"vsetvli t0, zero, {vtype.replace('m', ', m')}, ta, ma", *instructions])
    log = bench.folder / "qemu.log"
    with log.open("w") as file:
        for index, block in enumerate(([setup], words)):
            print("IN: probe", *(f"0x0: {word}" for word in block), f"Trace 0: {index}", sep="\n", file=file)
    return [instruction.cycles for instruction in read_log(bench, log, core, "probe").blocks[1]]


def report_core(bench: Workbench, core: str, measurements: Measurements, lists_misses: bool) -> None:
    errors = []
    for vtype, measured in measurements.items():
        modelled = model_cycles(bench, core, vtype, list(measured))
        for (instruction, theirs), ours in zip(measured.items(), modelled, strict=True):
            errors.append(abs(ours / theirs - 1))
            if lists_misses and errors[-1] > 0.25:
                print(f"{core} {vtype} {instruction}: {ours:g} modelled, {theirs:g} measured")
    shares = (f"{sum(error <= bound for error in errors) / len(errors):.0%}" for bound in (0.1, 0.25))
    print(f"| {core} | {len(errors):,} | {' | '.join(shares)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a checkout of github.com/camel-cdr/rvv-bench-results")
    parser.add_argument("--misses", action="store_true", help="list those that are over 25%% off")
    parser.add_argument("--tool", type=Path, default=PROJECT / "build/bin/tilewright")
    options = parser.parse_args()

    print("| core | measurements | within 10% | within 25% |\n| --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        for core in VLENS:
            page = (options.results / core.replace("-", "_") / "index.html").read_text()
            report_core(Workbench(options.tool.resolve(), Path(folder)), core, read_measurements(page), options.misses)


if __name__ == "__main__":
    main()
