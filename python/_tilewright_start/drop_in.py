"""Importing this makes the process one that `python -m tilewright` runs.

tilewright.pth imports it in each child of that command. Nothing else happens until the child imports PyTorch or Triton.
"""

import importlib
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

# The module that adapts each package.
ADAPTERS = {
    "torch": "tilewright.drop_in.cuda",
    "triton": "tilewright.drop_in.driver",
    "triton.profiler": "tilewright.drop_in.proton",
}


def adapt(package: str) -> None:
    importlib.import_module(ADAPTERS[package]).install()


class AdaptAfterImport:
    def __init__(self) -> None:
        self.is_searching = False

    def find_spec(self, name: str, path: object, target: ModuleType | None = None) -> ModuleSpec | None:
        if name == "amdsmi" and "TILEWRIGHT_ROCM" in os.environ:
            return importlib.util.spec_from_file_location(name, Path(__file__).parent / "rocm/amdsmi.py")
        if name not in ADAPTERS or self.is_searching:
            return None
        self.is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.is_searching = False
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_adapt(module: ModuleType) -> None:
            execute(module)
            adapt(name)

        spec.loader.exec_module = execute_and_adapt  # type: ignore[method-assign]
        return spec


def start() -> None:
    for package in ADAPTERS.keys() & sys.modules.keys():
        adapt(package)
    sys.meta_path.insert(0, AdaptAfterImport())


start()
