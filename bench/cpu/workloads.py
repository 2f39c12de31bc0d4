"""The kernels in the folders of `SETS`, as launch files that can be varied."""

import json
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
PROJECT = BENCH.parents[1]
SETS = ("kernels", "inference", "styles", "held-out")
FOLDERS = {path.parent.name: path.parent for each in SETS for path in sorted(BENCH.glob(f"{each}/*/launch.json"))}
CLANG = "clang-22"

Launch = dict[str, Any]


def select_kernels(pattern: str) -> list[str]:
    """The kernels whose name or set matches, or else the path of a kernel's folder."""
    names = [name for name, folder in FOLDERS.items() if fnmatch(name, pattern) or folder.parent.name == pattern]
    return names or ([pattern] if Path(pattern, "launch.json").is_file() else [])


def get_folder(name: str) -> Path:
    return FOLDERS.get(name) or Path(name).resolve()


def read_launch(name: str) -> Launch:
    launch: Launch = json.loads((get_folder(name) / "launch.json").read_text())
    return launch | {"source": str(get_folder(name) / launch["source"])}


@dataclass
class Workbench:
    tool: Path
    folder: Path
    cores: tuple[str, ...] = ("spacemit-x60", "spacemit-a100")

    def command(self, verb: str, launch: Launch, *flags: str) -> list[str]:
        """A `tilewright` command line. It holds until the next one is made."""
        path = self.folder / "launch.json"
        path.write_text(json.dumps(launch))
        return [str(self.tool), verb, str(path), *flags]
