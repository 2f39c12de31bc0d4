"""Usage: replay_launches.py FOLDER [TARGET...]

Compiles each launch that record_launches.py saved, then interprets it twice, from the source and from upstream's IR.
Fails if only upstream compiles it, or if the buffers differ by a bit, or if `tilewright compare` finds that a target
disagrees with the interpreter. `tilewright` must be on the PATH.
"""

import collections
import subprocess
import sys
import tempfile
from pathlib import Path


def interpret(launch: Path) -> dict[str, bytes] | None:
    """The buffers after the launch, or None if it stops."""
    with tempfile.TemporaryDirectory() as out:
        done = subprocess.run(
            ["tilewright", "run", launch, "--target=interpreter", f"--out={out}"], capture_output=True
        )
        return None if done.returncode else {file.name: file.read_bytes() for file in Path(out).iterdir()}


def is_right(launch: Path, target: str) -> bool:
    command = ["tilewright", "compare", str(launch), f"--target={target}"]
    return subprocess.run(command, capture_output=True).returncode == 0


def judge(case: Path, targets: list[str]) -> str:
    command = ["tilewright", "compile", str(case / "launch.json"), "--target=interpreter", "--verify-each"]
    compiles = subprocess.run(command, stdout=subprocess.DEVNULL).returncode == 0
    if not (case / "upstream.json").exists():
        return "compiled only here" if compiles else "refused by both"
    if not compiles:
        return "FAILED to compile"
    buffers = interpret(case / "launch.json")
    if buffers != interpret(case / "upstream.json"):
        return "FAILED to agree"
    if not buffers:
        return "compiled, but both stop on the data"
    wrong = [target for target in targets if not is_right(case / "launch.json", target)]
    return f"FAILED on {', '.join(wrong)}" if wrong else "compiled and identical"


def main() -> int:
    cases = collections.defaultdict(list)
    for case in sorted(Path(sys.argv[1]).iterdir()):
        cases[judge(case, sys.argv[2:])].append(case.name)
    for verdict, names in cases.items():
        kernels = collections.Counter(
            kernel.partition(".")[0] for kernel in {name.rpartition("-")[0] for name in names}
        )
        print(f"{verdict}: {len(names)} launches of {dict(kernels)}", *names[: 10 if "FAILED" in verdict else 0])
    return 1 if not cases or any("FAILED" in verdict for verdict in cases) else 0


if __name__ == "__main__":
    sys.exit(main())
