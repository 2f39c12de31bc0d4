"""Run clang-tidy on the given files, one batch for each folder.

Most of a run goes to walking MLIR's headers, so a folder's sources are checked as one translation unit. Names that
are local to a file must therefore be unique in its folder.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"

# Each of these defines an entry point, so it cannot share a batch.
PROGRAM = re.compile(r"Main\.cpp|\w+Fuzzer\.cpp")

Flags = tuple[str, ...]


def list_batched(compiled: Path) -> list[Path]:
    """The sources behind a file that the build compiles."""
    if compiled.parent.name != "Unity":
        return [compiled]
    return [Path(name) for name in re.findall(r'#include "(.*)"', compiled.read_text())]


def read_flags() -> dict[Path, Flags]:
    """The compiler's flags for each source in the build."""
    flags = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        for source in list_batched(Path(entry["file"])):
            flags[source.resolve()] = tuple(words[1 : words.index("-o")])
    return flags


def run_tidy(source: Path, flags: Flags) -> str:
    """Return the findings, if there are any."""
    command = ["clang-tidy-22", "--quiet", str(source), "--", *flags]
    done = subprocess.run(command, capture_output=True, text=True, cwd=BUILD)
    return (done.stdout or done.stderr or f"clang-tidy failed on {source}\n") if done.returncode else ""


def write_batch(sources: list[Path], number: int) -> Path:
    batch = BUILD / "tidy" / f"batch{number}{sources[0].suffix}"
    batch.parent.mkdir(exist_ok=True)
    batch.write_text("".join(f'#include "{source}"\n' for source in sources))
    return batch


def get_standalone_flags(source: Path) -> Flags:
    """For a source that another project or a cross compiler builds. The nearest compile_flags.txt adds to them."""
    flags = ["-std=gnu11" if source.suffix == ".c" else "-std=c++20", f"-I{ROOT}", f"-I{BUILD}"]
    flags.append(f"-isystem{sysconfig.get_path('include')}")
    candidates = (folder / "compile_flags.txt" for folder in source.parents if folder.is_relative_to(ROOT))
    extra = next((path for path in candidates if path.exists()), None)
    return (*flags, *(extra.read_text().split() if extra else ()))


def main() -> int:
    known_flags = read_flags()
    groups: defaultdict[tuple[Path, Flags], list[Path]] = defaultdict(list)
    jobs = []
    for source in (Path(name).resolve() for name in sys.argv[1:] if not name.endswith(".h")):
        if source.suffix == ".cpp" and source in known_flags and not PROGRAM.fullmatch(source.name):
            groups[source.parent, known_flags[source]].append(source)
        else:
            jobs.append((source, known_flags.get(source) or get_standalone_flags(source)))
    for number, ((_, flags), sources) in enumerate(groups.items()):
        jobs.append((write_batch(sources, number), flags))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        findings = "".join(pool.map(lambda job: run_tidy(*job), jobs))
    print(findings, end="")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
