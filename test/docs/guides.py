# RUN: rm -rf %t && mkdir %t && cd %t && %python %s tutorial.md
"""Follows a page of docs/guides: saves its files, runs its commands, and compares their output with the page's."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"(?:Save this as `(?P<file>[^`]+)`:\n\n)?^```(?P<language>\w+)\n(?P<text>.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.M)
FIGURE = re.compile(r"(?<!\S)\d[\d,.]*(?!\S)")

ENVIRONMENT = os.environ | {
    "REPO": str(ROOT),
    "LC_ALL": "C",
    # This Python has NumPy.
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    # The page shows the emulator, so leave an AMD GPU alone.
    "TILEWRIGHT_HIP_LIBRARY": "",
}


def matches(command, shown, printed):
    # These figures move with every change to the generated code, and the page says that they may differ.
    if command.startswith(("tilewright compare", "tilewright tune")):
        shown, printed = (FIGURE.sub("FIGURE", text) for text in (shown, printed))
    return doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)


def run(command, shown):
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", command],
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode != 0 or not matches(command, shown, done.stdout):
        sys.exit(f"$ {command}\nThe page shows:\n{shown}\nIt exited with {done.returncode} and printed:\n{done.stdout}")


def main():
    page = (ROOT / "docs/guides" / sys.argv[1]).read_text()
    commands_run = 0
    for block in BLOCK.finditer(page):
        if block["file"]:
            Path(block["file"]).write_text(block["text"])
        elif block["language"] == "console":
            for step in COMMAND.finditer(block["text"]):
                run(step["command"], step["output"])
                commands_run += 1
    assert commands_run == page.count("\n$ ") > 0, "a command stands outside a `console` block"


main()
