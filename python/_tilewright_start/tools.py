"""The commands that pip installs. Each starts the program of the same name inside the package."""

import os
import signal
import sys
from functools import partial
from pathlib import Path

from . import offer_device_libraries


def start(name: str) -> None:
    if any(word.lstrip("-").partition("=")[0] == "load-backend" for word in sys.argv[1:]):
        sys.exit(
            f"{name}: --load-backend needs the tools of the .deb or of a build from source, not those of the wheel"
        )
    offer_device_libraries()
    os.environ.setdefault("TILEWRIGHT_PYTHON", sys.executable)
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = Path(__file__).parent.parent / "tilewright" / "bin" / name
    os.execv(program, [str(program), *sys.argv[1:]])


tilewright = partial(start, "tilewright")
tilewright_opt = partial(start, "tilewright-opt")
tilewright_run = partial(start, "tilewright-run")
