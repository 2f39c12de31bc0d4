"""docs/reference/options.md agrees with the tables of options and properties that the targets declare."""

# RUN: %python %s %S/../../docs/reference/options.md

import re
import subprocess
import sys
from pathlib import Path

# How the page names a set of targets, as a pattern that their lines in `tilewright targets` match.
GROUPS = {"All": ".", "AMD": "AMD", "GPU": "backend=(?!cpu)", "CPU": r"^(host|riscv)", "RISC-V": "^riscv"}
GROUPS["host"] = "^host"


def ask(*words: str) -> str:
    return subprocess.run(["tilewright", *words], capture_output=True, text=True, check=True).stdout


page = Path(sys.argv[1]).read_text()
targets = re.split(r"\n(?=\S)", ask("targets"))

documented = {
    name: (values, default.strip(), [target.split()[0] for target in targets if re.search(GROUPS[group], target)])
    for name, values, default, group in re.findall(r"^\| `(\w+)` \| (.+?) \|(.+?)\| (\S+) \|", page, re.MULTILINE)
}
declared = {
    flag.replace("-", "_"): (values, default, [target.split()[0] for target in targets if f" {flag}=" in target])
    for flag, values, default in re.findall(r"--([\w-]+)\[?=.*\n +\(([^;)]+)(?:; default (\w+))?", ask("run", "--help"))
}
assert "num_warps" in declared
for name in sorted(documented.keys() | declared.keys()):
    row = documented.get(name)
    # A build may leave a backend out.
    if row is None or row[2]:
        assert row == declared.get(name), f"{name}: the page has {row}, but the targets have {declared.get(name)}"

for line in re.findall(r"properties:.*", "".join(targets)):
    for name in re.findall(r"(\w+)=", line):
        assert f"`{name}`" in page, f"the page lacks the property {name}"
