"""What must start quickly, and so cannot import tilewright, which imports Triton."""

import importlib.util
import os
from pathlib import Path


def find_package(name: str) -> Path | None:
    found = importlib.util.find_spec(name)
    return Path(found.origin).parent if found and found.origin else None


def offer_device_libraries() -> None:
    """Triton's package has both vendors' math libraries, which the compiler takes if the system has none."""
    if triton := find_package("triton"):
        os.environ["TILEWRIGHT_TRITON_DIR"] = str(triton)
