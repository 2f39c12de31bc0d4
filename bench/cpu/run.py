#!/usr/bin/env python3
"""Measure the CPU targets, and print the tables of docs/reference/performance.md.

riscv     modelled cycles against intrinsics. Needs qemu-user, and for the baselines
          libc6-dev-riscv64-cross and libgcc-12-dev-riscv64-cross
mca       the same model against llvm-mca, on the same code. Needs the same
host      times against OpenBLAS and PyTorch. Needs: pip install numpy torch threadpoolctl
compile   compile times
"""

import argparse
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

from execution import VLENS
from workloads import FOLDERS, PROJECT, Workbench, select_kernels

REPORTS = ("riscv", "mca", "compile", "host")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--report", action="append", choices=REPORTS, help="default: all")
    parser.add_argument(
        "--kernel",
        action="append",
        help="a name, a pattern such as 'gemv-*', a set (kernels, inference, styles or held-out), "
        "or a folder with launch.json and baseline.c; default: all",
    )
    parser.add_argument("--core", action="append", choices=VLENS, help=f"default: {', '.join(Workbench.cores)}")
    parser.add_argument("--tool", type=Path, default=PROJECT / "build/bin/tilewright")
    options = parser.parse_args()
    names = [] if options.kernel else list(FOLDERS)
    for pattern in options.kernel or ():
        names += select_kernels(pattern) or parser.error(f"no kernel matches '{pattern}'")

    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(options.tool.resolve(), Path(folder), tuple(options.core or Workbench.cores))
        try:
            for name in options.report or REPORTS:
                # Imported late, so that only the host report needs PyTorch.
                module = importlib.import_module(f"{name}_report")
                module.report(bench, list(dict.fromkeys(names)))
                print()
        except (FileNotFoundError, ModuleNotFoundError) as error:
            sys.exit(f"{error}; see --help for what each report needs")
        except subprocess.CalledProcessError as error:
            sys.exit(f"{error}\n{error.stderr or ''}")


if __name__ == "__main__":
    main()
