#!/usr/bin/env python3
"""Measure the CPU targets, and print the tables of docs/reference/performance.md.

riscv     beats and modelled cycles against intrinsics. Needs qemu-user, and for the baselines
          libc6-dev-riscv64-cross and libgcc-12-dev-riscv64-cross
host      times against OpenBLAS and PyTorch. Needs: pip install numpy torch threadpoolctl
compile   compile times
"""

import argparse
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

from workloads import PROJECT, Workbench, kernel_names

REPORTS = ("riscv", "compile", "host")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--report", action="append", choices=REPORTS, help="default: all")
    parser.add_argument("--kernel", action="append", choices=kernel_names(), help="default: all")
    parser.add_argument("--tool", type=Path, default=PROJECT / "build/bin/tilewright")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(options.tool.resolve(), Path(folder))
        try:
            for name in options.report or REPORTS:
                # Imported late, so that only the host report needs PyTorch.
                module = importlib.import_module(f"{name}_report")
                module.report(bench, options.kernel or kernel_names())
                print()
        except (FileNotFoundError, ModuleNotFoundError) as error:
            sys.exit(f"{error}; see --help for what each report needs")
        except subprocess.CalledProcessError as error:
            sys.exit(f"{error}\n{error.stderr or ''}")


if __name__ == "__main__":
    main()
