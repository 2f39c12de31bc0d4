"""The installed package stands by itself."""

import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlparse

import tilewright

ROOT = Path(__file__).parents[2]
LAUNCH = ROOT / "examples/fused-matmul-softmax/launch.json"
TOOL = Path(sys.executable).parent / "tilewright"


def test_the_native_files_need_only_libraries_that_every_system_has():
    package = Path(tilewright.__file__).parent
    listing = subprocess.check_output(["ldd", *package.glob("*.so"), *package.glob("bin/*")], text=True)
    needed = {line.split()[0].partition(".")[0] for line in listing.splitlines() if "=>" in line}
    assert "libc" in needed and needed <= {"libc", "libgcc_s", "libm", "libstdc++", "libz", "libtilewright-standalone"}


def test_only_riscv_needs_another_program(tmp_path):
    def run(target):
        command = [TOOL, "run", LAUNCH, f"--target={target}"]
        return subprocess.run(command, env=os.environ | {"PATH": str(tmp_path)}, capture_output=True, text=True)

    assert run("gfx942").returncode == 0 and run("host").returncode == 0
    assert "qemu-user" in run("riscv64-rvv").stderr


def test_the_commands_of_the_ci_guide(tmp_path):
    origin = json.loads(importlib.metadata.distribution("tilewright").read_text("direct_url.json"))
    shutil.copy(unquote(urlparse(origin["url"]).path), tmp_path)
    clean = {name: value for name, value in os.environ.items() if not name.startswith("TILEWRIGHT")}
    subprocess.run([sys.executable, ROOT / "test/docs/guides.py", "ci.md"], cwd=tmp_path, env=clean, check=True)
