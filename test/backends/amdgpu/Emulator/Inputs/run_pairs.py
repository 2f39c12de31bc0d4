"""Checks a table of instruction pairs, and the wait states that each chip needs between the two.

A row has a number for each of CHIPS, or `-` if the chip lacks the instructions, and then `first ; second`. Each pair
runs with that many wait states, which must give no warning, and with one less, which must give exactly one.
"""

import re
import sys
import tempfile
from pathlib import Path

from run_assembly import Kernel, build, launch

CHIPS = ("gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201")
# Fewer than the warnings that one run shows.
PAIRS_PER_KERNEL = 40
# No lane is active, so any address will do. s[8:11] is an empty buffer.
PROLOGUE = ["s_mov_b64 exec, 0", "s_mov_b64 s[8:9], 0", "s_mov_b64 s[10:11], 0", "s_mov_b32 m0, 0"]


def check(path: Path, chip: str, pairs: list[tuple[int, str, str]]) -> None:
    filler = "s_nop 0" if chip.startswith("gfx9") else "v_nop"
    code, expected = list(PROLOGUE), {}
    for needed, first, second in pairs:
        for given in range(max(needed - 1, 0), needed + 1):
            code += [*[filler] * 20, first, *[filler] * given, second]
            if given < needed:
                expected[len(code)] = (given, needed)

    kernel = Kernel(path, 1, "\n".join(code), chip)
    with tempfile.TemporaryDirectory() as folder:
        done = launch(kernel, build(kernel, Path(folder)), Path(folder))
    assert done.returncode == 0, done.stdout
    warnings = re.findall(r":(\d+):[\d:]* warning: .* (\d+), and \w+ needs (\d+)", done.stdout)
    assert len(warnings) == done.stdout.count("warning:"), done.stdout
    found = {int(line): (int(given), int(needed)) for line, given, needed in warnings}
    wrong = [line for line in sorted({*found, *expected}) if found.get(line) != expected.get(line)]
    assert not wrong, [(chip, code[line - 1], expected.get(line), found.get(line)) for line in wrong]


def main() -> None:
    path = Path(sys.argv[1])
    rows = [line.split(maxsplit=len(CHIPS)) for line in path.read_text().splitlines() if ";" in line]
    for column, chip in enumerate(CHIPS):
        pairs = [(int(row[column]), *row[-1].split(";")) for row in rows if row[column] != "-"]
        for start in range(0, len(pairs), PAIRS_PER_KERNEL):
            check(path, chip, pairs[start : start + PAIRS_PER_KERNEL])
        print(f"{chip}: {len(pairs)} pairs")


if __name__ == "__main__":
    main()
