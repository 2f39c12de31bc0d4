"""The GPU that `python -m tilewright` shows to a program. docs/design/python.md explains how it is made."""

import importlib
import os
from pathlib import Path

import _tilewright_start

from .. import declarations

# Libraries compare it with the releases that they need.
HIP_VERSION = "7.0.0"


def offer_rocm_tools(target: str) -> None:
    """Libraries run these to learn of the GPU. They start without the compiler, and take their facts from here."""
    folder = str(Path(_tilewright_start.__file__).parent / "rocm")
    path = [each for each in os.get_exec_path() if each != folder]
    properties = declarations.properties(target)
    os.environ.pop("TILEWRIGHT_ROCM", None)
    if properties["backend"] == "hip":
        facts = (target, properties["compute_units"], properties["warp_size"], properties["memory_bytes"], HIP_VERSION)
        os.environ["TILEWRIGHT_ROCM"] = " ".join(map(str, facts))
        path.insert(0, folder)
    os.environ["PATH"] = os.pathsep.join(path)


def start(target: str, compiler: str) -> None:
    """Takes effect in this process and in its children."""
    os.environ.update(TILEWRIGHT_DROP_IN="1", TILEWRIGHT_TARGET=target, TILEWRIGHT_COMPILER=compiler)
    os.environ.setdefault("TILEWRIGHT_CHECKED", "1")
    # The tensors are in host memory, so a real GPU in the machine would only be given copies.
    os.environ["TILEWRIGHT_HIP_LIBRARY"] = ""
    offer_rocm_tools(target)
    importlib.import_module("_tilewright_start.drop_in")
